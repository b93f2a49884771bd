"""Object storage. An s3:// or gs:// address becomes a path with pathlib's methods, over fsspec."""

import glob
import mimetypes
import os
import re
import shutil
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any, cast

from anova_report.errors import AnovaReportError, InputError

# For each scheme: the extra, its library, and that library's word for a media type.
_STORES = {"s3": ("s3", "s3fs", "ContentType"), "gs": ("gcs", "gcsfs", "content_type")}
_KEYS = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN")


def bucket_of(where: object) -> str:
    """Such as "s3://reports", or nothing for what is not in a bucket."""
    is_address = isinstance(where, str) or hasattr(where, "protocol")
    match = re.match(r"(s3|gs)://[^/]*", str(where)) if is_address else None
    return match[0] if match else ""


def require_plain(address: str) -> None:
    """Addresses are printed and saved, so they may hold no key."""
    bucket = bucket_of(address)
    if bucket and (not re.fullmatch(r"\w+://[\w.{}-]+", bucket) or re.search(r"\?\w+=", address)):
        raise InputError(
            "An address in a bucket is like s3://bucket/folder/name, with no keys or settings. "
            "Give those in the environment, such as AWS_ACCESS_KEY_ID and AWS_ENDPOINT_URL."
        )


def place(where: str | os.PathLike[str]) -> Path:
    """The path of a file, here or in a bucket."""
    if not (bucket := bucket_of(where)):
        return Path(where)
    require_plain(str(where))
    extra, library, _ = _STORES[bucket[:2]]
    if not (find_spec("upath") and find_spec(library)):
        raise InputError(f'{bucket} needs an extra: pip install "anova-report[{extra}]"')
    from upath import UPath

    # A remembered listing would hide what another run has written since.
    return cast(Path, UPath(str(where), use_listings_cache=False))


def matching(pattern: Path) -> list[Path]:
    """The files and folders that match, in order. Only "*" is special."""
    if not (bucket := bucket_of(pattern)):
        return sorted(map(Path, glob.glob(_only_stars(str(pattern)), include_hidden=True)))  # noqa: PTH207
    with reaching(pattern) as (store, key):
        return [place(f"{bucket[:2]}://{each}") for each in sorted(store.glob(_only_stars(key)))]


def content_of(path: Path) -> bytes | None:
    """None if there is no such file."""
    if not bucket_of(path):
        return path.read_bytes() if path.is_file() else None
    with reaching(path) as (store, key):
        try:
            return bytes(store.cat_file(key))
        except FileNotFoundError:
            return None


def put(path: Path, content: bytes) -> None:
    """A store shows an object only once it has all of it, so a reader never meets half."""
    media_type = mimetypes.guess_type(path.name)[0] or "application/octet-stream"
    with reaching(path) as (store, key):
        store.pipe_file(key, content, **{_STORES[bucket_of(path)[:2]][2]: media_type})


def require_reachable(path: Path) -> None:
    """The file need not be there, but its bucket must answer and let us in."""
    with reaching(path) as (store, key):
        try:
            store.info(key)
        except FileNotFoundError as error:
            if "bucket does not exist" in str(error):
                raise InputError(f"There is no bucket {bucket_of(path)}. Check its name.") from None


@contextmanager
def reaching(path: Any) -> Iterator[tuple[Any, str]]:
    """The file system and the key. Each store's library has errors of its own, of no one kind."""
    try:
        yield path.fs, path.path
    except AnovaReportError:
        raise
    except Exception as error:
        reason = str(error) or type(error).__name__
        for secret in filter(None, (os.environ.get(name, "").strip() for name in _KEYS)):
            reason = reason.replace(secret, "***")
        raise AnovaReportError(f"Cannot reach {path}: {reason}") from None


class Download:
    """A temporary copy of a file, a folder or a pattern's matches. It goes when this object does.

    The rows are read in several passes, which must all meet the same version.
    """

    def __init__(self, address: str) -> None:
        source = place(address)
        root = Path(tempfile.mkdtemp())
        weakref.finalize(self, shutil.rmtree, root, ignore_errors=True)
        require_reachable(source)
        with reaching(source) as (store, key):
            self.path = root / key
            matches = [key] if store.exists(key) else store.glob(key)
            # A name that ends in "/" marks a folder, and one with ".." would leave this copy.
            names = {name for match in matches for name in store.find(match)}
            names = {name for name in names if not {"", ".."} & set(name.split("/"))}
            if not names:
                raise InputError(f"The data {source} was not found. Check the name and the folder.")
            for name in names:
                (root / name).parent.mkdir(parents=True, exist_ok=True)
                store.get_file(name, str(root / name))
                os.utime(root / name, (store.modified(name).timestamp(),) * 2)


def _only_stars(pattern: str) -> str:
    return glob.escape(pattern).replace("[*]", "*")
