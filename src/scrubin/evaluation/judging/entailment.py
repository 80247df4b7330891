"""A judge made of an entailment (NLI) classifier, for machines that cannot run a large language model."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from scrubin.errors import ScrubinError, reading
from scrubin.evaluation.judging.judge import Contest, Judge, Pair, Verdict
from scrubin.hub import Pretrained
from scrubin.language.replies import Replies
from scrubin.progress import progress
from scrubin.storage import cache_folder, fingerprint

_BATCH = 16
_SURE = 0.9  # The chance of entailment, both ways, that earns the top level.
_RESERVED = 2  # RoBERTa and its kin number their positions from 2.


class _Relation(NamedTuple):
    entailment: float
    neutral: float
    contradiction: float

    @property
    def likeliest(self) -> str:
        return self._fields[self.index(max(self))]


def _level(both_ways: tuple[_Relation, _Relation]) -> int:
    found = [each.likeliest for each in both_ways]
    if "contradiction" in found:
        return 1
    if found.count("entailment") < 2:
        return 2 + found.count("entailment")
    return 5 if min(each.entailment for each in both_ways) >= _SURE else 4


def _verdict(first: float | None, second: float | None) -> Verdict | None:
    if first is None or second is None:
        return None
    return "tie" if first == second else "first" if first > second else "second"


class EntailmentJudge(Judge):
    prompts = {
        "fidelity": "Each text is the premise of the other. 1: either contradicts; 2: neither entails; 3: one entails; "
        f"4: both entail; 5: both with a chance of {_SURE} or more.",
        "preference": "The narration with more entailment less contradiction, summed over both directions, wins. "
        "Silence scores 0.",
    }

    def __init__(self, model: str) -> None:
        self._source = Pretrained.named(model).pinned()
        self.name = f"nli:{self._source}"
        self._replies = Replies(cache_folder() / "replies" / "entailment.sqlite")

    def rate(self, pairs: Sequence[Pair]) -> list[int | None]:
        related = self._both_ways(pairs)
        return [_level(related[pair]) if pair in related else None for pair in pairs]

    def prefer(self, contests: Sequence[Contest]) -> list[Verdict | None]:
        sides = [(Pair(each.reference, each.first), Pair(each.reference, each.second)) for each in contests]
        related = self._both_ways([pair for both in sides for pair in both if pair.generated])
        merits = {pair: sum(way.entailment - way.contradiction for way in ways) for pair, ways in related.items()}
        merits |= {pair: 0.0 for both in sides for pair in both if not pair.generated}
        return [_verdict(merits.get(first), merits.get(second)) for first, second in sides]

    def _both_ways(self, pairs: Sequence[Pair]) -> dict[Pair, tuple[_Relation, _Relation]]:
        """Without the pairs that are too long for the model."""
        stamp = self._source.stamp()
        keys = {(a, b): fingerprint(stamp, a, b) for pair in pairs for a, b in (pair, pair[::-1])}
        known = {texts: self._replies.get(key) for texts, key in keys.items()}
        missing = [texts for texts in keys if not known[texts] and self._fits(texts)]
        missing.sort(key=lambda texts: len(str(texts)))  # Like lengths need little padding.
        batches = [missing[start : start + _BATCH] for start in range(0, len(missing), _BATCH)]
        for batch in progress(batches, "Judging") if len(batches) > 1 else batches:
            for texts, chances in zip(batch, self._classified(batch), strict=True):
                known[texts] = chances
                self._replies.put(keys[texts], chances)
        return {
            Pair(a, b): (_Relation(*known[a, b]), _Relation(*known[b, a]))
            for a, b in pairs
            if known[a, b] and known[b, a]
        }

    @cached_property
    def _loaded(self) -> tuple[Any, Any, list[int]]:
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        self._source.optional_file("tokenizer_config.json")  # Fetched into the folder, if there is one.
        folder = self._source.folder("tokenizer.json")
        with reading(self._source.id, RuntimeError):
            model = AutoModelForSequenceClassification.from_pretrained(folder).eval()
            tokenizer = AutoTokenizer.from_pretrained(folder, split_special_tokens=True)
        labels = {name.casefold(): int(index) for index, name in model.config.id2label.items()}
        if labels.keys() != set(_Relation._fields):
            raise ScrubinError(f"{self._source.id}: its classes are not {', '.join(_Relation._fields)}")
        return model, tokenizer, [labels[name] for name in _Relation._fields]

    def _fits(self, texts: tuple[str, str]) -> bool:
        model, tokenizer, _ = self._loaded
        longest: int = min(tokenizer.model_max_length, model.config.max_position_embeddings - _RESERVED)
        return len(tokenizer(*texts)["input_ids"]) <= longest

    def _classified(self, batch: list[tuple[str, str]]) -> list[list[float]]:
        import torch

        model, tokenizer, order = self._loaded
        inputs = tokenizer([a for a, _ in batch], [b for _, b in batch], padding=True, return_tensors="pt")
        with torch.inference_mode():
            chances: list[list[float]] = model(**inputs).logits.float().softmax(-1)[:, order].tolist()
        return chances
