import os
from pathlib import Path

if "PYTEST_XDIST_WORKER" in os.environ:  # Before any library starts its threads.
    os.environ["OMP_NUM_THREADS"] = "1"

import pytest
from hypothesis import settings
from support import backbones, toy
from support.hub import serving

import scrubin

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    os.environ["SCRUBIN_CACHE"] = str(cache := tmp_path_factory.mktemp("cache"))
    if "PYTEST_XDIST_WORKER" in os.environ:  # The workers of one run prepare each model once between them.
        (prepared := tmp_path_factory.getbasetemp().parent / "prepared").mkdir(exist_ok=True)
        (cache / "prepared").symlink_to(prepared)
    os.environ.pop("SCRUBIN_PACK", None)


@pytest.fixture(scope="session")
def data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the surgical footage is not redistributed; put it in ../shared/data")
    return SHARED_DATA


@pytest.fixture(scope="session")
def engine():
    """The bundled pack, on its real weights."""
    return scrubin.Engine("cholecystectomy")


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """An empty model cache, and a stand-in for huggingface.co on loopback."""
    with serving(tmp_path / "hub", monkeypatch) as stand_in:
        yield stand_in


@pytest.fixture(scope="session")
def toy_recipe(tmp_path_factory):
    return toy.write_recipe(tmp_path_factory.mktemp("toy"))


@pytest.fixture(scope="session")
def toy_pack(toy_recipe):
    """A drawn procedure, trained from tiny random models through the public call."""
    return scrubin.train(toy_recipe, toy_recipe.parent / "pack", work=toy_recipe.parent / "work")


@pytest.fixture(scope="session")
def tiny_models(tmp_path_factory):
    """A folder for each family of video-language model, with random weights."""
    return {kind: backbones.write_model(kind, tmp_path_factory.mktemp(kind)) for kind in backbones.KINDS}
