"""What the GPU path does, checked on the CPU."""

import gc
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import numpy as np
import pytest
import torch
from torch.fx.experimental.proxy_tensor import make_fx

from scrubin import Engine, ScrubinError
from scrubin.backbones.loading import load_model, take_apart
from scrubin.decoding.bank import Bank
from scrubin.decoding.batching import Batcher
from scrubin.decoding.ledger import Ledger
from scrubin.decoding.pytorch import TorchDecoder
from scrubin.decoding.spans import Kind, Span
from scrubin.decoding.stream import Stream
from scrubin.decoding.transformer import Transformer


def traced(step):
    """Like a CUDA graph, a trace freezes every Python value, shape and tensor address that the step uses."""
    return make_fx(step)()


@pytest.fixture
def decoder(tiny_models):
    def build(device="cpu", dtype=torch.float32, **options):
        _, shape, weights = take_apart(load_model(tiny_models["qwen3_vl"], torch.float32))
        return TorchDecoder(Transformer(shape, weights, torch.device(device), dtype), 256, **options)

    return build


def talk(decoder, seed, before_each=lambda: None):
    """Enough windows to trim the cache, each a prefill of its own length and then three steps."""
    stream, rng, seen = Stream(decoder, Ledger(2, 12)), np.random.default_rng(seed), []
    for _ in range(14):
        stream.append(Span(Kind.VISION, rng.normal(size=(rng.integers(2, 9), 64)).astype("f"), opens_window=True))
        words = tuple(rng.integers(20, 400, 3).tolist())
        for end in range(4):
            before_each()
            seen.append(stream.logits(words[:end]))
        stream.commit(Span(Kind.WORDS, words))
    return np.array(seen)


def test_a_captured_step_gives_what_the_plain_one_does(decoder):
    assert talk(decoder(capture=traced), 0) == pytest.approx(talk(decoder(), 0), abs=1e-4)


@pytest.mark.parametrize("capture", [None, traced])
def test_streams_in_a_batch_get_what_each_would_alone(decoder, monkeypatch, capture):
    alone, sizes, decode = [talk(decoder(), seed) for seed in range(3)], [], Bank.decode
    monkeypatch.setattr(Bank, "decode", lambda self, rows, *rest: sizes.append(len(rows)) or decode(self, rows, *rest))
    shared, together = decoder(streams=4, capture=capture), Barrier(3, timeout=60)
    with ThreadPoolExecutor(3) as pool:
        batched = list(pool.map(lambda seed: talk(shared, seed, together.wait), range(3)))
    assert np.array(batched) == pytest.approx(np.array(alone), abs=1e-4)
    assert max(sizes) > 1


def test_a_row_is_clean_when_it_is_used_again(decoder):
    shared = decoder(capture=traced)
    talk(shared, 1)
    gc.collect()
    assert talk(shared, 0) == pytest.approx(talk(decoder(), 0), abs=1e-4)


def test_bfloat16_stays_close(decoder):
    assert np.corrcoef(talk(decoder(dtype=torch.bfloat16), 0).ravel(), talk(decoder(), 0).ravel())[0, 1] > 0.995


@pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")
def test_a_cuda_graph_gives_what_the_cpu_does(decoder):
    assert talk(decoder("cuda", streams=2), 0) == pytest.approx(talk(decoder(), 0), abs=5e-3)


def test_a_failed_batch_fails_its_caller_and_the_next_one_runs():
    batcher = Batcher(lambda numbers: [1 / number for number in numbers])
    with pytest.raises(ZeroDivisionError):
        batcher.submit(0)
    assert batcher.submit(4) == 0.25


@pytest.mark.parametrize(("device", "message"), [("tpu", "unknown device"), ("cuda:63", "no cuda:63 device")])
def test_a_device_that_is_not_there_is_named(tiny_models, device, message):
    with pytest.raises(ScrubinError, match=message):
        Engine(model=tiny_models["qwen2_vl"], device=device)
