"""Code versions: a digest of a module and of all that it imports from this package.

A version number would miss the changes between two installs from git, and one digest of the whole package would
retrain every model for an edited help text.
"""

import ast
import json
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from threading import Lock

from adtarget_dagster.warehouse.files import content_digest, digest_of, write_atomically

PACKAGE = Path(__file__).parent.parent
# It imports every section of the settings. A table's own sections are reached through its type annotations.
_ALL_SETTINGS = "adtarget_dagster.settings"


class CodeVersions:
    """Maps a module's name to its version. Parsing is slow, so what it finds is kept in the file `kept`."""

    def __init__(self, kept: Path, package: Path = PACKAGE) -> None:
        self._kept, self._package, self._lock = kept, package, Lock()
        self._parsed: dict[str, tuple[str, str, list[str]]] = {}  # module: its file's digest, its code's, its imports
        with suppress(OSError, ValueError):
            self._parsed = json.loads(kept.read_bytes())
        self._unsaved = False
        self._versions: dict[str, str] = {}
        self._read, self._data = cache(self._read_module), cache(self._data_digests)

    def __call__(self, module: str) -> str:
        with self._lock:
            if module not in self._versions:
                self._versions[module] = self._version(module)
        return self._versions[module]

    def _version(self, module: str) -> str:
        found: dict[str, object] = {}
        pending = [module] if self._file_of(module) else []
        while pending:
            if (name := pending.pop()) not in found:
                found[name], imports = self._read(name)
                pending += imports if name != _ALL_SETTINGS else []
        if self._unsaved:
            write_atomically(self._kept, json.dumps(self._parsed))
            self._unsaved = False
        return digest_of(sorted(found.items()))[:16]

    def _read_module(self, module: str) -> tuple[object, list[str]]:
        file = self._file_of(module)
        if file is None:
            return None, []
        text = content_digest(file)
        if self._parsed.get(module, [""])[0] != text:
            code, names = _parse(file.read_bytes())
            self._parsed[module], self._unsaved = (text, code, [name for name in names if self._file_of(name)]), True
        _, code, imports = self._parsed[module]
        return [code, self._data(file.parent)], imports

    def _data_digests(self, folder: Path) -> list[str]:
        """The files that a folder's modules may read. The report draws on a template in each feature's folder."""
        if folder == self._package / "report":
            files = [*self._package.glob("*/report.html"), *folder.glob("templates/**/*.*")]
        else:
            files = [file for file in folder.glob("[!.]*.*") if file.suffix not in (".py", ".html")]
        return [content_digest(file) for file in sorted(files)]

    def _file_of(self, module: str) -> Path | None:
        package, *parts = module.split(".")
        path = self._package.joinpath(*parts)
        files = (path / "__init__.py", path.with_suffix(".py")) if package == self._package.name else ()
        return next(filter(Path.is_file, files), None)


@cache
def code_versions(state: Path) -> CodeVersions:
    """One for each process, since a process goes on running the code that it loaded."""
    return CodeVersions(state / "code.json")


@cache
def _parse(source: bytes) -> tuple[str, list[str]]:
    """A digest of the code without its layout, comments and descriptions, and the names that it imports."""
    nodes = list(_meaningful(ast.parse(source)))
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    for node in nodes:
        if isinstance(node, ast.ImportFrom):
            names += [str(node.module), *(f"{node.module}.{alias.name}" for alias in node.names)]
    shape = [type(node).__name__ if isinstance(node, ast.AST) else repr(node) for node in nodes]
    return digest_of(shape), sorted(set(names))


def _meaningful(tree: ast.AST) -> Iterator[object]:
    """Each node, each list's length and each plain value, in an order that fixes the tree."""
    pending: list[object] = [tree]
    while pending:
        node = pending.pop()
        if isinstance(node, list):
            kept = [each for each in node if not _is_docstring(each)]
            pending += kept
            yield len(kept)
            continue
        if isinstance(node, ast.Call):
            _drop_description(node)
        if isinstance(node, ast.AST):
            pending += [getattr(node, field, None) for field in node._fields]
        yield node


def _is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _drop_description(call: ast.Call) -> None:
    """What the docs say of a table's column, or of a setting."""
    match call.func:
        case ast.Name(id="Column") if len(call.args) == 3 and isinstance(call.args[2], ast.Constant):
            call.args.pop()
        case ast.Name(id="Field"):
            call.keywords = [each for each in call.keywords if each.arg != "description"]
