"""`scrubin packs`, and a theatre computer that has no network."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest
from support import toy
from support.media import write_lossless
from typer.testing import CliRunner

import scrubin
from scrubin.cli.main import app
from scrubin.pack import Pack

THEATRE = """
import os, sys

def forbid_network(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto", "subprocess.Popen"):
        os._exit(print(event, arguments, file=sys.stderr, flush=True) or 3)

sys.addaudithook(forbid_network)
import scrubin

video, library = sys.argv[1:]
assert list(scrubin.watch(video, "someone/gallbladder", coach=True))[-1].complete
assert scrubin.add(video, "someone/gallbladder", library)[0].case.status == "ready"
print(*(f"{each.pack}={each.status}" for each in scrubin.list_packs()))
"""


def packs(*arguments):
    return CliRunner().invoke(app, ["packs", *arguments], catch_exceptions=False).stdout


@pytest.fixture
def published(engine, tmp_path, request):
    """The real pack on the stand-in hub, naming its real base models without their commits."""
    about, folder = engine.pack.about, shutil.copytree(engine.pack.folder, tmp_path / "published")
    models = {model: model.folder() for model in (about.encoder.model, about.narrator.model)}
    about.narrator.model.file("tokenizer.json")
    hub = request.getfixturevalue("hub")
    for model, files in models.items():
        hub.publish(model.id, files, model.revision)
    manifest = folder / "pack.toml"
    manifest.write_text(re.sub(r"revision = .*", "", manifest.read_text()))
    hub.publish("someone/gallbladder", folder)
    return hub


def test_copied_caches_run_with_no_attempt_to_use_the_network(published, tmp_path):
    assert scrubin.describe_pack("someone/gallbladder").status == "not fetched"
    assert [each["status"] for each in json.loads(packs("fetch", "someone/gallbladder", "--json"))] == ["ready"]
    published.go_down()
    assert scrubin.fetch_pack("someone/gallbladder").status == "ready"

    moved = published.cache.rename(tmp_path / "copied")
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    environment |= {"HF_HUB_CACHE": str(moved), "HF_ENDPOINT": f"http://127.0.0.1:{published.server_port}"}
    video = write_lossless(tmp_path / "case.mkv", toy.operation(0)[:3], 1)
    command = [sys.executable, "-c", THEATRE, video, tmp_path / "library"]
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert "someone/gallbladder=ready" in result.stdout.split()


def test_only_fetching_brings_a_pack_up_to_date(hub, tmp_path):
    first = Pack.open("box-trainer").folder
    second = shutil.copytree(first, tmp_path / "second")
    (second / "pack.toml").write_text((first / "pack.toml").read_text().replace('version = "1"', 'version = "2"'))
    hub.publish("someone/pegs", first)
    assert scrubin.describe_pack("someone/pegs").version == "1"
    hub.publish("someone/pegs", second, "b" * 40)
    assert scrubin.describe_pack("someone/pegs").version == "1"
    with pytest.raises(scrubin.ScrubinError, match="cannot download facebook/dinov2-small"):
        scrubin.fetch_pack("someone/pegs")
    assert scrubin.describe_pack("someone/pegs").version == "2"


def test_listing_and_showing_download_nothing(hub, monkeypatch):
    monkeypatch.setenv("SCRUBIN_PACK", "someone/not-here-yet")
    assert packs() == packs("list")
    assert re.search(r"box-trainer .*\(simulated\) .* not fetched", packs())
    assert [each["pack"] for each in json.loads(packs("--json"))] == ["box-trainer", "cholecystectomy"]
    assert "clipping_cutting: clipping, cutting" in packs("show", "cholecystectomy")
    assert json.loads(packs("show", "cholecystectomy", "--json"))["licence"] == "CC-BY-NC-SA-4.0"
    assert not hub.asked
