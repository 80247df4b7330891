"""Finds base models and shared packs in a local folder, the Hugging Face cache or on huggingface.co."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict

from scrubin.errors import ScrubinError


def download(repository: str, revision: str | None, files: list[str]) -> Path:
    """The folder that holds `files` of a repository. A cached commit is used without the network."""
    from huggingface_hub import hf_hub_download

    try:
        for name in files:
            folder = Path(hf_hub_download(repository, name, revision=revision)).parent
            revision = folder.name  # The commit, so that all the files come from one.
    except Exception as error:  # The client raises its own errors, its HTTP library's and the file system's.
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise ScrubinError(f"cannot download {repository} from huggingface.co: {cause}") from error
    return folder


class Pretrained(BaseModel):
    """A base model: a repository on huggingface.co at a commit, or the absolute path of a folder."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    id: str
    revision: str | None = None

    def folder(self, *also: str) -> Path:
        """Where its configuration, its weights and the files named in `also` are."""
        files = ["config.json", "model.safetensors", *also]
        if not Path(self.id).is_absolute():
            return download(self.id, self.revision, files)
        if missing := [name for name in files if not (Path(self.id) / name).is_file()]:
            raise ScrubinError(f"{self.id}: the model has no {missing[0]}")
        return Path(self.id)

    def __str__(self) -> str:
        return f"{self.id}@{self.revision}" if self.revision else self.id
