"""Objects in S3, Google Cloud Storage or Azure as local files, through fsspec."""

import re
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any

from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.copies import Fetched
from adtarget_dagster.remote.secrets import without_secrets
from adtarget_dagster.settings.base import TABLE_SUFFIXES

# What the three stores change whenever an object's content does.
_VERSION_KEYS = ("size", "ETag", "etag", "generation")


def fetch_objects(url: str, takes_many_files: bool, known: Mapping[str, str], into: Path) -> Fetched:
    """Download the objects whose versions are not the known ones, each under its path within the bucket."""
    try:
        import fsspec

        store, place = fsspec.url_to_fs(url, skip_instance_cache=True, use_listings_cache=False)
        objects = _list(store, place) if takes_many_files else {place: store.info(place)}
        versions = {}
        for name, details in objects.items():
            inside = name.partition("/")[2]
            if details["type"] != "file" or _is_hidden(name, place):
                continue
            versions[inside] = " ".join(str(details[key]) for key in _VERSION_KEYS if key in details)
            if versions[inside] != known.get(inside):
                _download(store, name, details["size"], into / inside)
    except UserError:
        raise
    except ImportError as error:
        raise UserError(f"a library is missing ({error}). For S3 it is in the extra: pip install '.[s3]'") from None
    except FileNotFoundError:
        versions = {}
    except Exception as error:  # each store has errors of its own
        reason = without_secrets(f"{type(error).__name__}: {error}")
        raise UserError(f"the connection or the login failed ({reason})") from None
    if not versions:
        raise UserError("no object is there. Check the URL, and that the credentials may list and read it")
    return Fetched(versions)


def _list(store: Any, place: str) -> dict[str, dict[str, Any]]:
    """As for local files: a pattern's matches, an object, or the tables under a folder."""
    if re.search(r"[*?\[]", place):
        return store.glob(place, detail=True)
    found = store.find(place, detail=True)
    return {name: each for name, each in found.items() if name == place or Path(name).suffix.lower() in TABLE_SUFFIXES}


def _is_hidden(name: str, place: str) -> bool:
    """Such as Spark's drafts under _temporary. A name with .. in it would also lead out of the copy."""
    parts = name.split("/")
    return any(not part or part.startswith((".", "~$", "_temporary")) for part in set(parts) - set(place.split("/")))


def _download(store: Any, name: str, size: int, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    store.get_file(name, str(path))
    if path.stat().st_size != size:
        raise UserError(f"{PurePosixPath(name).name} was cut short, or changed while it was fetched")
