import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from support.web import PLAYBOOK, added, serving, write_operation


@pytest.fixture(scope="package")
def pack(toy_pack, tmp_path_factory):
    folder = shutil.copytree(toy_pack, tmp_path_factory.mktemp("web") / "pack")
    (folder / "coach.toml").write_text(PLAYBOOK)
    return folder


@pytest.fixture(scope="package")
def recordings(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recordings")
    write_operation(folder / "first.mp4", 90)
    write_operation(folder / "second.avi", 91, "ffv1")
    write_operation(folder / "short.mp4", 92, seconds=slice(8, 17))
    return folder


@pytest.fixture(scope="package")
def _stocked_folder(tmp_path_factory, recordings, pack):
    folder = tmp_path_factory.mktemp("stocked")
    with serving(folder, folder=[recordings], pack=[pack]) as client:
        added(client, recordings / "first.mp4", trainee="Ada", date="2026-03-02")
        added(client, recordings / "second.avi", trainee="Ada", date="2026-03-09")
    return folder


@pytest.fixture
def empty(tmp_path, recordings, pack):
    with serving(tmp_path / "library", folder=[recordings], pack=[pack]) as client:
        yield client


@pytest.fixture
def stocked(tmp_path, _stocked_folder, pack):
    """Case 1 plays as it is, and case 2 needs a proxy."""
    with serving(shutil.copytree(_stocked_folder, tmp_path / "library"), pack=[pack]) as client:
        yield client


@pytest.fixture(scope="module")
def chromium():
    if not (program := shutil.which("chromium")):
        pytest.skip("the chromium program is not installed")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(chromium):
    """Opens a page. A script error, a breach of the content policy or a request elsewhere fails the test."""
    context, faults = chromium.new_context(viewport={"width": 1280, "height": 800}), []

    def open_page(client, place=""):
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
        page.on("request", lambda sent: sent.url.startswith((client.server.origin, "data:")) or faults.append(sent.url))
        page.goto(client.server.address + place)
        return page

    yield open_page
    context.close()
    assert not faults
