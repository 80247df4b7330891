"""The rules that read a remark. `mining.reader` runs them in this order, and their words are in `english.toml`.

lexicon      cuts the text into known phrases, each a `Piece` with a role
senses       drops hesitations, and settles the pieces that can be read two ways
splitting    groups the pieces into clauses
clause       finds a clause's action, its mood and its negation
drafts       makes a draft triplet of each clause, and shares nouns between them
stance       says whether one clause asks, forbids or only talks
outcomes     says whether what is expected of an action is good or bad
polarity     applies both across clauses: lists, questions and their answers
doubt        withholds an order that was not plainly given
corrections  applies the speaker's second thoughts
commentary   finds where a narration turns to the trainee
grading      adds intensity and criticality
"""
