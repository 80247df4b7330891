"""How well sentence ends are found once a punctuated transcript has lost its punctuation and capitals.

python benchmarks/sentence_ends.py WHISPER.json [WORDS_TO_SKIP]
"""

import sys
import time
from dataclasses import replace
from pathlib import Path

from scrubin.speech.boundaries import sentence_ends
from scrubin.speech.heard import bare
from scrubin.speech.segments import timed_words
from scrubin.speech.whisper_json import read_whisper_json
from scrubin.textfiles import read_json


def main(path, skipped="0"):
    words = list(timed_words(read_whisper_json(read_json(Path(path))).segments))[int(skipped) :]
    words = [word for word in words if bare(word.text)]
    truth = {gap for gap, word in enumerate(words[:-1], 1) if word.text[-1] in ".?!"}
    words = [replace(word, text=bare(word.text)) for word in words]
    methods = {
        "segment ends": lambda: [gap for gap, word in enumerate(words[:-1], 1) if word.ends_segment],
        "layout and syntax": lambda: sentence_ends(words, "en", use_model=False),
        "with the language model": lambda: sentence_ends(words, "en"),
    }
    print(f"{len(words)} words, {len(truth)} sentence ends")
    for name, method in methods.items():
        began = time.process_time()
        found = set(method())
        score = 2 * len(found & truth) / (len(found) + len(truth))
        print(f"{name}: F1 {score:.2f}, {time.process_time() - began:.1f} s of CPU")


if __name__ == "__main__":
    main(*sys.argv[1:])
