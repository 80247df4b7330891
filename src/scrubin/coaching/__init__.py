"""The coach. `coach.Coach` takes each window of a stream through these steps:

1. `scene` keeps where the operation stands.
2. `playbook` (written points) and `learned.adviser` (taught advice) give `cues`: what could be said now.
3. `pacing` decides whether it is time to say one.
4. `wording.phrasing` puts it into words. A text model may reword it: see `wording.delivery`.
5. `safety` has the last word, on the triplet and on the text. It applies the pack's `rules`, and `harm`'s defaults.
6. `debriefing` gathers the case's `debrief`.

`config` is a pack's coach.toml, `vocabulary` the names that advice can use, and `loading` checks them together.
"""
