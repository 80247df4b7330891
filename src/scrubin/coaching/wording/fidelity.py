"""Decides whether a sentence that nobody has vetted gives a piece of advice, and nothing more.

It is mined again. A miner passes over words that it does not know, so the sentence also has to fit a closed grammar,
made of the advice's own terms and a few plain words.
"""

import re
from collections.abc import Iterable

from scrubin.coaching.config import Slot
from scrubin.coaching.safety import MOST_SENTENCES
from scrubin.coaching.verbs import BEFORE_ONGOING, BEFORE_ORDER, forms, plain_phrases, sentences
from scrubin.coaching.vocabulary import Vocabulary
from scrubin.events import Advice
from scrubin.mining.words import Phrase, inflections, words_of

# The grammar reads words in lower case, each followed by a space. Its repeats are bounded, so that it cannot stall.
_PLAIN = re.compile(r"[A-Za-z0-9 ,.!:'\u2019-]{1,240}")
_THE = "(the |your |that |this |a |an )?"
_ASIDE = "((be )?careful|take care|take your time|easy)"
_OPENING = f"((please|now|remember|{_ASIDE}) ([,.] )?){{0,3}}"
_URGING = "just|try to|remember to|be sure to|make sure (to|you)|you (should|need to)|let us"
_PURPOSE = (
    "(for|to get|to keep|to maintain) a (better|clear|clearer) view|for better (exposure|control)"
    "|to (improve|maintain) (exposure|visibility|control)|so (that )?you can see"
)
_MANNER = {"slight": "gently|slowly|lightly|slightly|a little|a bit", "normal": "gently", "strong": "firmly|more"}
_LIMIT = "here|there|now|again|any more|anymore|(so|too) (hard|much|fast)"


def says_only(text: str, advice: Advice, vocabulary: Vocabulary, is_trainers: bool = False) -> bool:
    """A trainer may use their own words, and limit a prohibition, as in "don't yank so hard".

    A model may do neither: to the miner "yank" is "retract" and the duodenum is the gut, and "don't cut it now" is a
    prohibition, but a trainee hears the difference.
    """
    if not _PLAIN.fullmatch(text) or len(said := sentences(text)) > MOST_SENTENCES:
        return False
    orders = [each for each in said if not re.fullmatch(rf"{_ASIDE} \.", _spelt_out(each))]
    if len(orders) != 1 or not re.fullmatch(_grammar(advice, vocabulary, is_trainers), _spelt_out(orders[0])):
        return False
    return {each.gist for each in vocabulary.miner(orders[0])} == {advice.gist}


def _spelt_out(sentence: str) -> str:
    return " ".join(word.text for word in words_of(sentence))


def _any_of(phrases: Iterable[Phrase]) -> str:
    """Matches nothing if there is none."""
    return f"({'|'.join(sorted(re.escape(' '.join(phrase)) for phrase in phrases)) or '(?!)'})"


def _grammar(advice: Advice, vocabulary: Vocabulary, is_trainers: bool) -> str:
    def words(slot: Slot) -> set[Phrase]:
        if (name := getattr(advice, slot)) is None:
            return set()
        return plain_phrases(vocabulary.all_words(slot, name) if is_trainers else vocabulary.own_words(slot, name))

    def noun(slot: Slot) -> str:
        return _THE + _any_of({form for phrase in words(slot) for form in forms(slot, phrase)})

    tool, verbs = noun("instrument"), words("action")
    with_tool, what = f"(with|using) {tool} ", f"((on |at |along )?{noun('target')} |it |that )?"
    if advice.polarity == "do":
        manner = f"(carefully|steadily|{_MANNER[advice.intensity]}) "
        deed = f"({manner})?(({_URGING}|use {tool} to) ){{0,3}}({manner})?{_any_of(verbs)}"
        after = f"{manner}|{with_tool}|(still|steady|here|now) |(, )?({_PURPOSE}) "
    else:
        ongoing = {(form, *each[1:]) for each in verbs for form, kind in inflections(each[0]) if kind == "ing"}
        never = f"({'|'.join(BEFORE_ORDER)}) (use {tool} to )?{_any_of(verbs)}"
        deed = f"(you )?({never}|({'|'.join(BEFORE_ONGOING)}) {_any_of(ongoing)})"
        after = f"{with_tool}|({_LIMIT}) " if is_trainers else with_tool
    return rf"{_OPENING}({with_tool}, )?{deed} {what}({after}){{0,4}}(, please )?\."
