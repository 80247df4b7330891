"""Finds base models and shared packs in a local folder, the Hugging Face cache or on huggingface.co.

What is in the cache is used without asking for a newer version, so only a first run touches the network.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, model_validator

from scrubin.errors import Unavailable, reading
from scrubin.storage import stamp
from scrubin.textfiles import reading_json
from scrubin.vetting import CONFIG, INDEX, WEIGHTS, check_model, shard_names

_NAME = r"\w[\w.-]{0,95}"


class Unreachable(Unavailable):
    """There is no network, or the user has turned it off."""


def hub_cache() -> Path:
    from huggingface_hub.constants import HF_HUB_CACHE

    return Path(HF_HUB_CACHE)


def repositories_with(name: str) -> list[str]:
    """Those in the cache whose main branch has that file there."""
    folders = {path.parents[2].name for path in hub_cache().glob(f"models--*/snapshots/*/{name}")}
    repositories = (folder.removeprefix("models--").replace("--", "/") for folder in folders)
    return sorted(each for each in repositories if Pretrained(id=each).cached(name))


class Pretrained(BaseModel):
    """A repository on huggingface.co at a revision, or the absolute path of a folder."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    id: str
    revision: str | None = None

    @model_validator(mode="after")
    def _is_a_name(self) -> Self:
        """Both become paths in the cache."""
        if not (self.id.isprintable() if self.is_local else re.fullmatch(rf"({_NAME}/)?{_NAME}", self.id)):
            raise ValueError("a model is `owner/name` on huggingface.co, or the full path of a folder")
        if self.revision and not re.fullmatch(rf"{_NAME}(/{_NAME}){{0,4}}", self.revision):
            raise ValueError("a revision is a commit, a branch or a tag")
        return self

    @classmethod
    def named(cls, model: str | Path) -> Self:
        """A folder, `owner/name` or `owner/name@revision`."""
        with reading(model):
            if Path(model).is_dir():
                return cls(id=str(Path(model).resolve()))
            repository, _, revision = str(model).partition("@")
            return cls(id=repository, revision=revision or None)

    def __str__(self) -> str:
        return f"{self.id}@{self.revision}" if self.revision else self.id

    @property
    def is_local(self) -> bool:
        return Path(self.id).is_absolute()

    def pinned(self) -> Self:
        """With its commit in place of a branch or a tag."""
        if self.is_local or re.fullmatch("[0-9a-f]{40}", self.revision or ""):
            return self
        return type(self)(id=self.id, revision=self.file(CONFIG).parent.name)

    def kind(self) -> str:
        """Its architecture, as transformers names it."""
        with reading_json(self.file(CONFIG)) as config:
            return str(config["model_type"])

    def folder(self, *also: str) -> Path:
        """Where its configuration, its weights and the files named in `also` are."""
        model = self.pinned()
        folder = model.file(CONFIG).parent
        check_model(folder)
        if not (model.cached(INDEX) or model.optional_file(WEIGHTS)):
            model.optional_file(INDEX)
        for name in (*also, *model._weights()):
            model.file(name)
        return folder

    def is_cached(self, *also: str) -> bool:
        """Whether `folder` would download nothing."""
        return all(self.cached(name) for name in (CONFIG, *also, *self._weights()))

    def _weights(self) -> list[str]:
        index = self.cached(INDEX)
        return shard_names(index) if index and not self.cached(WEIGHTS) else [WEIGHTS]

    def stamp(self) -> object:
        """Changes whenever the weights do."""
        files = sorted(Path(self.id).glob("*.*")) if self.is_local else []
        return str(self), [stamp(path) for path in files if path.exists()]

    def file(self, name: str) -> Path:
        if path := self.cached(name) or self.download(name):
            return path
        if self.is_local and not Path(self.id).is_dir():
            raise Unavailable(f"{self.id}: there is no such folder on this machine")
        raise Unavailable(f"{self.id}: the model has no {name}")

    def optional_file(self, name: str) -> Path | None:
        if self._look_up(name) is None:
            with suppress(Unavailable):  # Neither a mirror nor another program's cache says which files are absent.
                return self.download(name)
        return self.cached(name)

    def cached(self, name: str) -> Path | None:
        """Never uses the network."""
        found = self._look_up(name)
        return Path(found) if isinstance(found, str) else None

    def _look_up(self, name: str) -> object:
        """The file's path, None if it is not here, or the client's mark for a file that the hub does not have."""
        with reading(self.id):
            if self.is_local:
                path = Path(self.id) / name
                return str(path) if path.is_file() else None
            from huggingface_hub import try_to_load_from_cache

            return try_to_load_from_cache(self.id, name, revision=self.revision)

    def download(self, name: str) -> Path | None:
        """Asks huggingface.co even if an earlier version is cached. None if it has no such file."""
        if self.is_local:
            return None
        from huggingface_hub import errors, get_hf_file_metadata, hf_hub_download, hf_hub_url

        with self._asking(), suppress(errors.RemoteEntryNotFoundError):
            try:  # One try first: with no network, the download itself would keep trying for up to six minutes.
                get_hf_file_metadata(hf_hub_url(self.id, name, revision=self.revision))
            except errors.HfHubHTTPError as error:
                if type(error) is errors.HfHubHTTPError and error.response.status_code == HTTPStatus.NOT_FOUND:
                    return None  # A mirror's, which lacks the header that the client goes by.
            return Path(hf_hub_download(self.id, name, revision=self.revision))
        return None

    def latest(self, name: str) -> Self:
        """At the commit that huggingface.co now gives for the file `name`. Nothing is downloaded."""
        from huggingface_hub import get_hf_file_metadata, hf_hub_url

        with self._asking():
            commit = get_hf_file_metadata(hf_hub_url(self.id, name, revision=self.revision)).commit_hash
            return type(self)(id=self.id, revision=commit)

    @contextmanager
    def _asking(self) -> Iterator[None]:
        from httpx2 import TransportError
        from huggingface_hub import errors

        failure = f"cannot download {self.id} from huggingface.co"
        try:
            yield
        except (TransportError, errors.OfflineModeIsEnabled, errors.FileMetadataError) as error:
            remedy = "connect once, or copy the caches that `scrubin packs fetch` fills on another machine"
            raise Unreachable(f"{failure} ({_cause(error)}); {remedy}") from error
        except errors.RepositoryNotFoundError as error:
            raise Unavailable(f"{failure}: it does not exist, or you need access to it and `hf auth login`") from error
        except errors.RevisionNotFoundError as error:
            raise Unavailable(f"{failure}: it has no revision {self.revision}") from error
        except Exception as error:  # The client's, the file system's, or those of its native downloader.
            raise Unavailable(f"{failure}: {_cause(error)}") from error


def _cause(error: Exception) -> str:
    from huggingface_hub.errors import LocalEntryNotFoundError

    cause = error.__cause__ if isinstance(error, LocalEntryNotFoundError) else error  # Its own text fits any cause.
    return "; ".join(line for line in str(cause).splitlines()[:3] if line) or type(cause).__name__
