"""Runs the examples of each page in order, in one folder, as a reader would.

A block with `title="NAME"` is first saved under that name. Of one marked `not-run`, only the syntax and options are
checked.
"""

import os
import re
import shlex
import subprocess
import sys
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import pytest
import typer
import typer.main
from support import toy
from support.media import write_video

import scrubin
from scrubin.cli.main import app
from scrubin.coaching.config import CoachConfig
from scrubin.training.recipe import Recipe

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)

# The docs' recipe trains as written, but on tiny random models and for a few steps.
BRIEFLY = "[training]\nviews = 1\nhead_steps = 2\nnarrator_steps = 4" + toy.TINY_MODELS
READERS = {
    "coach.toml": lambda path: CoachConfig.model_validate(tomllib.loads(path.read_text())),
    "full-recipe.toml": Recipe.read,
    "glossary.toml": scrubin.Glossary.read,
    "glossary.txt": scrubin.Glossary.read,
    "ontology.toml": scrubin.Ontology.open,
}


class Block(NamedTuple):
    language: str
    notes: str
    text: str


def blocks(page):
    return [Block(*found) for found in re.findall(r"^```(\w*) ?(.*)\n((?:.*\n)*?)```$", page.read_text(), re.M)]


def commands(page):
    """The arguments of each `scrubin` command in a page's shell blocks."""
    for block in blocks(page):
        for line in block.text.replace("\\\n", "").splitlines() if block.language in ("sh", "console") else ():
            for part in re.findall(r"(?:^|\s)scrubin ([^&#]+)", line):
                yield shlex.split(part)


def lay_out_recordings(folder):
    def record(name, seed, frames=slice(None)):
        (folder / name).parent.mkdir(exist_ok=True)
        write_video(folder / name, toy.operation(seed)[frames], 1)

    for seed, name in enumerate(("case.mp4", "case18.mp4", "part1.mp4", "part2.mp4", "recordings/case18.mp4")):
        record(name, seed, slice(6, 18))
    for seed in (1, 2, 3):
        record(f"videos/case{seed}.mp4", seed)


@each_page
def test_the_examples_run(page, tmp_path, request):
    environment = os.environ | {"SCRUBIN_LIBRARY": str(tmp_path / "default-library")}
    environment["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), environment["PATH"]])
    lay_out_recordings(tmp_path)
    (tmp_path / "case.vtt").write_text("WEBVTT\n\n00:01.000 --> 00:03.000\nWe insert the trocar.\n")
    for language, notes, text in blocks(page):
        if title := re.fullmatch(r'title="(.+)"', notes):
            (path := tmp_path / title[1]).parent.mkdir(exist_ok=True)
            if path.name == "recipe.toml":
                text += BRIEFLY.format(folder=request.getfixturevalue("toy_recipe").parent)
            path.write_text(text)
            READERS.get(path.name, Path.stat)(path)
        elif language == "python" and notes == "not-run":
            compile(text, page.name, "exec")
        elif language in ("sh", "python") and not notes:
            program = ["bash", "-ec"] if language == "sh" else [sys.executable, "-c"]
            ran = subprocess.run([*program, text], cwd=tmp_path, env=environment, capture_output=True, text=True)
            assert ran.returncode == 0, f"{text}\n{ran.stderr}"


@each_page
def test_every_command_and_option_exists(page):
    for arguments in commands(page):
        command = typer.main.get_command(app)
        while arguments and arguments[0] in getattr(command, "commands", ()):
            command = command.commands[arguments.pop(0)]
        with suppress(typer.Exit):  # As --version does.
            command.make_context("scrubin", arguments)


@each_page
def test_every_link_leads_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.+)", path.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], anchor


def test_every_option_is_documented():
    manual = "\n".join(page.read_text() for page in PAGES)

    def options(command):
        yield from (
            name
            for parameter in command.params
            for name in (parameter.secondary_opts or parameter.opts)[:1]
            if name.startswith("--")
        )
        for each in getattr(command, "commands", {}).values():
            yield from options(each)

    assert not {name for name in options(typer.main.get_command(app)) if name not in manual}
