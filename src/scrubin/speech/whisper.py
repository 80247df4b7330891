"""Whisper, decoded greedily in batches, keeping each token's log-probability."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Any, NamedTuple

import torch
from transformers import AutoTokenizer, WhisperFeatureExtractor, WhisperForConditionalGeneration

from scrubin.arrays import Floats
from scrubin.devices import Placement
from scrubin.errors import Unavailable, reading
from scrubin.hub import Pretrained
from scrubin.speech.heard import Heard
from scrubin.speech.loading import load_network
from scrubin.speech.loops import looping
from scrubin.speech.sound import RATE

_MOST_HINT_TOKENS = 96
_STUCK_TOKENS = 48  # A loop this long ends the reading. It is looked for at every eighth token.
_SURE_OF_LANGUAGE = 0.95
_MULTILINGUAL_TOKENS = 51865  # The English-only models have one fewer.


class Reading(NamedTuple):
    """`words` have no times yet."""

    words: list[Heard]
    is_complete: bool


class Whisper:
    def __init__(self, model: Pretrained, placement: Placement) -> None:
        if (kind := model.kind()) != "whisper":
            raise Unavailable(f"{model.id}: a {kind} model, not a Whisper in transformers' format")
        folder = model.folder("generation_config.json", "preprocessor_config.json", "tokenizer.json")
        with reading(model.id):
            self._features = WhisperFeatureExtractor.from_pretrained(folder)
            self._tokenizer: Any = AutoTokenizer.from_pretrained(folder, clean_up_tokenization_spaces=False)
        self._network, self._placement = load_network(WhisperForConditionalGeneration, folder, placement), placement
        # From the tokenizer, since the generation settings of a fine-tuned Whisper often lack them.
        self._marks = {name.strip("<|>"): token for name, token in self._tokenizer.get_added_vocab().items()}
        self._end = self._marks["endoftext"]
        is_multilingual = self._network.config.vocab_size >= _MULTILINGUAL_TOKENS
        languages = range(self._marks["startoftranscript"] + 1, self._marks["translate"]) if is_multilingual else ()
        self._languages = {name: token for name, token in self._marks.items() if token in languages}
        self._suppressed = list(self._network.generation_config.suppress_tokens or ())

    @property
    def languages(self) -> list[str]:
        return list(self._languages) or ["en"]

    def encode(self, windows: Sequence[Floats]) -> torch.Tensor:
        """One at a time: that is as fast as a batch, in a fraction of the memory."""
        spectra = (self._features(samples, sampling_rate=RATE, return_tensors="pt") for samples in windows)
        return torch.cat([self._network.model.encoder(each.input_features.to(*self._placement))[0] for each in spectra])

    def identify(self, encoded: torch.Tensor, votes: Counter[str]) -> list[str]:
        """Each window's language: the recording's so far, which `votes` tallies, unless it is clearly another."""
        chances = torch.ones(len(encoded), 1)
        if self._languages:
            logits, _ = self._step([[self._marks["startoftranscript"]]] * len(encoded), encoded, None)
            chances = logits[:, list(self._languages.values())].softmax(-1)
        votes.update(dict(zip(self.languages, chances.sum(0).tolist(), strict=True)))
        usual = votes.most_common(1)[0][0]
        return [self.languages[int(row.argmax())] if row.max() > _SURE_OF_LANGUAGE else usual for row in chances]

    def read(self, encoded: torch.Tensor, languages: Sequence[str], hints: Sequence[str]) -> list[Reading]:
        fed = [[*self._hinted(hints), *self._task(language)] for language in languages]
        said: list[list[tuple[int, float]]] = [[] for _ in fed]
        active, complete, cache = list(range(len(fed))), set[int](), None
        for step in range(self._network.config.max_target_positions - len(fed[0])):
            logits, cache = self._step(fed, encoded, cache)
            logits[:, self._end + 1 :] = logits[:, self._suppressed] = -torch.inf
            scores, tokens = (part.tolist() for part in logits.log_softmax(-1).max(-1))
            going = []
            for row, window in enumerate(active):
                if tokens[row] == self._end:
                    complete.add(window)
                    continue
                said[window].append((tokens[row], scores[row]))
                if step % 8 or not looping([token for token, _ in said[window]], _STUCK_TOKENS)[-1]:
                    going.append(row)
            if not going:
                break
            if len(going) < len(active):
                cache.batch_select_indices(torch.tensor(going, device=encoded.device))
                encoded = encoded[going]
            active, fed = [active[row] for row in going], [[tokens[row]] for row in going]
        return [Reading(self._words(scored), window in complete) for window, scored in enumerate(said)]

    def _step(self, fed: list[list[int]], encoded: torch.Tensor, cache: Any) -> tuple[torch.Tensor, Any]:
        tokens = torch.tensor(fed, device=encoded.device)
        output = self._network.model.decoder(tokens, encoder_hidden_states=encoded, cache=cache, use_cache=True)
        return self._network.proj_out(output[0][:, -1]).float(), output[1]

    def _task(self, language: str) -> list[int]:
        task = [self._languages[language], self._marks["transcribe"]] if self._languages else []
        return [self._marks["startoftranscript"], *task, self._marks["notimestamps"]]

    def _hinted(self, hints: Sequence[str]) -> list[int]:
        """The hints as if they had just been said, written as a sentence so that Whisper goes on punctuating."""
        if not hints:
            return []
        text = f" Today's terms: {', '.join(hints)}"
        tokens = self._tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True)[:_MOST_HINT_TOKENS]
        return [self._marks["startofprev"], *tokens, *self._tokenizer.encode(".", add_special_tokens=False)]

    def _words(self, scored: list[tuple[int, float]]) -> list[Heard]:
        groups: list[list[tuple[int, float]]] = []
        before = ""
        for token, score in scored:
            piece = self._tokenizer.decode([token])
            if not groups or piece.startswith(" ") or before.endswith(("\u3002", "\uff1f", "\uff01", "\uff0c")):
                groups.append([])  # Chinese and Japanese have no spaces, so there a clause stands for a word.
            groups[-1].append((token, score))
            before = piece
        return [
            Heard(text, 0.0, 0.0, fmean(score for _, score in group), len(group))
            for group in groups
            for text in self._tokenizer.decode([token for token, _ in group]).split()
        ]
