"""A dataset on the Hugging Face Hub, as a folder whose files arrive when they are first asked for."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

import httpx2
from huggingface_hub import HfApi, RepoFile
from huggingface_hub.errors import (
    GatedRepoError,
    HFValidationError,
    RepositoryNotFoundError,
    RevisionNotFoundError,
    XetDownloadError,
)

from scenes.base.errors import InputError
from scenes.datasets.paths import Folder

NAME = re.compile(
    r"(?:hf://datasets/|https://huggingface\.co/datasets/)?(?P<repo>\w[\w.-]*/\w[\w.-]*)"
    r"(?:(?:@|/tree/)(?P<revision>[\w./-]+?))?/?"
)
DOWNLOADS_AT_ONCE = 8


def open_folder(source: str, *, downloads: Path) -> Folder:
    """A folder on disk, or else `owner/name[@revision]`, whose files are kept under `downloads`."""
    if Path(source).is_dir():
        return Folder(Path(source))
    if Path(source).exists() or not (match := NAME.fullmatch(source)):
        raise InputError(f"{source} is neither a folder nor a Hugging Face name such as owner/dataset.")
    return HubFolder(match["repo"], match["revision"], downloads / match["repo"])


class HubFolder(Folder):
    """Every file comes from one commit, and is checked against the hash that the commit lists."""

    def __init__(self, repo: str, revision: str | None, root: Path) -> None:
        super().__init__(root)
        self._repo, self._api = repo, HfApi()
        self._checked: set[str] = set()
        with self._explaining("its list of files"):
            self._commit = self._api.dataset_info(repo, revision=revision, expand=["sha"]).sha
            tree = self._api.list_repo_tree(repo, recursive=True, revision=self._commit, repo_type="dataset")
            self._files = {entry.path: entry for entry in tree if isinstance(entry, RepoFile)}

    def find(self, under: str, pattern: str) -> list[Path]:
        names = (name for name in map(PurePosixPath, self._files) if name.is_relative_to(under))
        return sorted(self.root / name for name in names if fnmatchcase(name.name, pattern))

    def version(self, name: str) -> str:
        return self._files[name].blob_id if name in self._files else ""

    def fetch(self, path: Path) -> Path:
        self._download(path)
        return super().fetch(path)

    def prefetch(self, paths: Iterable[Path]) -> None:
        with ThreadPoolExecutor(DOWNLOADS_AT_ONCE) as pool:
            list(pool.map(self._download, set(paths)))

    def _download(self, path: Path) -> None:
        if (name := self.name_of(path)) in self._checked:
            return
        if name not in self._files:
            raise InputError(f"The Hugging Face dataset {self._repo} has no file {name}.")
        if not _is_copy_of(self._files[name], path):
            with self._explaining(name):
                path.unlink(missing_ok=True)  # The Hub's client would trust a damaged copy.
                self._api.hf_hub_download(
                    self._repo, name, repo_type="dataset", revision=self._commit, local_dir=self.root
                )
            if not _is_copy_of(self._files[name], path):
                raise InputError(f"{name} of {self._repo} arrived damaged. The same command tries it again.")
        self._checked.add(name)

    @contextmanager
    def _explaining(self, what: str) -> Iterator[None]:
        try:
            yield
        except GatedRepoError as error:
            raise InputError(f"{self._repo} is gated: accept its terms, and set HF_TOKEN.") from error
        except (RepositoryNotFoundError, HFValidationError) as error:
            raise InputError(
                f"There is no folder {self._repo}, and no such dataset at {self._api.endpoint}. "
                "A private one needs HF_TOKEN."
            ) from error
        except RevisionNotFoundError as error:
            raise InputError(f"The Hugging Face dataset {self._repo} has no such revision.") from error
        # The client's Xet extension fails with a RuntimeError.
        except (OSError, RuntimeError, ValueError, httpx2.HTTPError, XetDownloadError) as error:
            raise InputError(
                f"Cannot download {what} from {self._repo} at {self._api.endpoint}: {error}\n"
                "The same command carries on from here."
            ) from error


def _is_copy_of(listed: RepoFile, path: Path) -> bool:
    """A large file is listed by its SHA-256, and a small one by its Git object name."""
    if not path.is_file():
        return False
    digest = hashlib.sha256() if listed.lfs else hashlib.sha1(b"blob %d\0" % listed.size)
    with path.open("rb") as file:
        found = hashlib.file_digest(file, lambda: digest).hexdigest()
    return found == (listed.lfs.sha256 if listed.lfs else listed.blob_id)
