"""Find and download files on Hugging Face."""

import hashlib
import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from pydantic import BaseModel, field_validator

from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.keys import hub_token

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # read when huggingface_hub is imported

CHUNK = 1 << 20
RETRIES = 4
PASSING = (408, 429, 500, 502, 503, 504)
LONGEST_WAIT = 300
REPOSITORY = re.compile(
    r"(?:(?:https?://)?(?:www\.)?(?:huggingface\.co|hf\.co)/)?(\w[\w.-]*/\w[\w.-]*)([/?#:].*)?"
)


class TokenNeededError(PuzzleboxError):
    """The repository is gated, and no token with access to it was given."""


class RemoteFile(BaseModel, frozen=True):
    path: str
    size: int  # 0 where the hub does not say
    sha256: str = ""  # the hub gives one only for large files

    @field_validator("path")
    @classmethod
    def has_a_plain_name(cls, path: str) -> str:
        if not re.fullmatch(r"[^\\:]*[^\\:./]", path):
            raise ValueError("not a file name")
        return path

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).name


@dataclass(frozen=True)
class Repository:
    name: str
    revision: str  # a commit, so that what is downloaded later is what was listed now
    files: tuple[RemoteFile, ...]


def repository_name(text: str) -> str | None:
    """The owner/name in a pasted name or address, or None if the text is neither."""
    match = REPOSITORY.fullmatch(unquote(text.strip()))
    return match[1] if match and "." not in match[1].split("/")[0] else None


def _unknown(repository: str) -> PuzzleboxError:
    return PuzzleboxError(
        f"Hugging Face has no public model called {repository}. Check the spelling."
    )


@contextmanager
def _explained(repository: str) -> Iterator[None]:
    import httpx2
    from huggingface_hub import errors

    try:
        yield
    except errors.GatedRepoError:
        raise TokenNeededError(
            f"{repository} is gated. Accept its terms on huggingface.co, then give Puzzlebox an "
            "access token from your account's settings there (or set HF_TOKEN)."
        ) from None
    except errors.HFValidationError:
        raise _unknown(repository) from None
    except errors.HfHubHTTPError as error:
        had_token = "authorization" in error.response.request.headers
        is_unknown = error.response.headers.get("x-error-code") == "RepoNotFound"
        if error.response.status_code == 401 and had_token and not is_unknown:
            raise TokenNeededError(
                "Hugging Face did not accept your access token, which may have expired. Make a new "
                "one in your account's settings there, and give it to Puzzlebox (or set HF_TOKEN)."
            ) from None
        if isinstance(error, errors.RepositoryNotFoundError):
            raise _unknown(repository) from None
        raise PuzzleboxError(
            f"Hugging Face refused the request for {repository} "
            f"(status {error.response.status_code}). Try again later."
        ) from None
    except (httpx2.HTTPError, errors.OfflineModeIsEnabled):
        raise PuzzleboxError(
            "Hugging Face cannot be reached. Check the internet connection and try again. "
            "Anything already downloaded is kept."
        ) from None


def search(words: str) -> list[tuple[str, int]]:
    """Repositories that hold GGUF files, with their download counts, most popular first."""
    from huggingface_hub import HfApi

    with _explained(words):
        found = HfApi(token=hub_token()).list_models(
            search=words, filter="gguf", sort="downloads", limit=50
        )
        return [(model.id, model.downloads or 0) for model in found]


def list_repository(name: str, revision: str | None = None) -> Repository:
    from huggingface_hub import HfApi, RepoFile

    with _explained(name):
        api = HfApi(token=hub_token())
        # Asked even if the revision is known: with no network this fails at once, unlike the listing.
        latest = api.model_info(name, timeout=30).sha
        commit = revision or latest or "main"
        files = tuple(
            RemoteFile(path=f.path, size=f.size or 0, sha256=f.lfs.sha256 if f.lfs else "")
            for f in api.list_repo_tree(name, recursive=True, revision=commit)
            if isinstance(f, RepoFile)
            and f.path.lower().endswith((".gguf", ".json", ".safetensors"))
        )
    return Repository(name, commit, files)


def partial_path(target: Path) -> Path:
    return target.with_name(target.name + ".part")


def download(
    repository: str,
    revision: str,
    file: RemoteFile,
    target: Path,
    on_bytes: Callable[[int], None],
) -> None:
    """Fetch one file, carrying on from an earlier try. It gets its name only once verified.

    huggingface_hub's own downloader neither resumes across calls nor checks the SHA-256.
    """
    import httpx2
    from huggingface_hub.errors import HfHubHTTPError

    partial = partial_path(target)
    partial.touch()
    with _explained(repository):
        stalls = 0
        while not file.size or partial.stat().st_size < file.size:
            before = partial.stat().st_size
            try:
                _append_rest(repository, revision, file, partial, on_bytes)
                break
            except (httpx2.TransportError, HfHubHTTPError) as error:
                stalls = stalls + 1 if partial.stat().st_size <= before else 0
                wait = 0.25 * stalls
                if isinstance(error, HfHubHTTPError):
                    if error.response.status_code not in PASSING:
                        raise
                    asked = error.response.headers.get("retry-after", "")
                    wait = min(int(asked), LONGEST_WAIT) if asked.isdecimal() else 2**stalls / 4
                if stalls == RETRIES:
                    raise
                _wait(wait, lambda: on_bytes(partial.stat().st_size))
    size = partial.stat().st_size
    if size < file.size:
        raise PuzzleboxError(f"The download of {file.name} broke off. Resume it to get the rest.")
    if file.sha256 and sha256(partial, lambda _: on_bytes(size)) != file.sha256:
        partial.unlink()
        raise PuzzleboxError(
            f"{file.name} arrived damaged: its SHA-256 checksum is wrong. It was discarded; "
            "download it again."
        )
    partial.replace(target)


def _wait(seconds: float, tick: Callable[[], None]) -> None:
    """`tick` lets the user pause meanwhile."""
    until = time.monotonic() + seconds
    while (left := until - time.monotonic()) > 0:
        tick()
        time.sleep(min(left, 0.25))


def _append_rest(
    repository: str,
    revision: str,
    file: RemoteFile,
    partial: Path,
    on_bytes: Callable[[int], None],
) -> None:
    from huggingface_hub import constants, get_session, hf_hub_url
    from huggingface_hub.utils import build_hf_headers, hf_raise_for_status  # type: ignore[attr-defined]

    have = partial.stat().st_size if file.size else 0
    headers = {**build_hf_headers(token=hub_token()), "Accept-Encoding": "identity"}
    if have:
        headers["Range"] = f"bytes={have}-"
    url = hf_hub_url(repository, file.path, revision=revision)
    timeout = max(constants.HF_HUB_DOWNLOAD_TIMEOUT, 30)
    with get_session().stream("GET", url, headers=headers, timeout=timeout) as response:
        hf_raise_for_status(response)
        with partial.open("ab" if response.status_code == 206 else "wb") as out:
            for chunk in response.iter_bytes():
                out.write(chunk)
                on_bytes(out.tell())


def sha256(path: Path, on_bytes: Callable[[int], None]) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while chunk := file.read(CHUNK):
            digest.update(chunk)
            on_bytes(file.tell())
    return digest.hexdigest()
