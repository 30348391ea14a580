"""A user's file as bytes and as text."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TextIO

from adtarget_dagster.errors import UserError
from adtarget_dagster.inputs.copies import fetch_error

Format = Literal["delimited", "json_lines", "parquet", "workbook"]

MAX_ROW_BYTES = 2_000_000
MAX_TEXT_CHARACTERS = 200_000_000
UNDECODABLE = re.compile("[\udc80-\udcff]")
"""What `open_text` puts in place of a byte that is not in the file's encoding."""

NO_BREAK_SPACES = "\u00a0\u202f"
FENCE = r"```[\w-]*"
"""The line that Markdown puts above and below a pasted table."""
JSON_REMARK = r"(#|//|```).*"
"""A comment or a fence among JSON Lines."""

_BLOCK_BYTES = 1 << 20
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_SPACE_AT_AN_EDGE = re.compile(rb' (?:[,;|^"\t\r\n]|\Z|(?<=[,;|^"\t\r\n] ))')
_ASCII = bytes(range(128))
_ACCENTED_LINES = 1_000
_FROM_AN_ACCENT = re.compile(rb"[\x80-\xff][^\r\n]*")
_BYTE_ORDER_MARK = re.compile(rb"\xff\xfe|\xfe\xff|\xef\xbb\xbf")
_UTF8_ACCENT = re.compile(rb"\xc3[\x80-\xbf]|\xe2\x80[\x80-\xbf]")


@dataclass(frozen=True)
class FileScan:
    """What one quick pass over a text file's bytes shows, with no parser involved."""

    encoding: str
    lines: int
    trailing_blank_lines: int
    may_be_padded: bool
    """False if no cell can have a space at either end, a no-break space, or the form ="1" or '1."""
    has_tabs: bool
    has_quotes: bool
    has_points: bool
    ends_in_fence: bool

    @property
    def is_utf8(self) -> bool:
        return codecs.lookup(self.encoding).name.startswith("utf-8")


def format_of(path: Path) -> Format:
    """Go by the content, since exports are often misnamed."""
    with open_bytes(path) as stream:
        head = stream.read(8192)
    if head.startswith(b"PAR1"):
        return "parquet"
    if head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return "workbook"
    start = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    start = re.sub(rf"\A({JSON_REMARK}\s*)+".encode(), b"", start)
    if re.match(rb"\[\s*\{", start):
        raise UserError(f"{path} is one JSON array. Save it as JSON Lines, with an object on each line, or as CSV.")
    return "json_lines" if re.match(rb'\{\s*["}]', start) else "delimited"


def is_gzip(path: Path) -> bool:
    with path.open("rb") as stream:
        return stream.read(2) == b"\x1f\x8b"


@contextmanager
def open_bytes(path: Path) -> Iterator[io.BufferedReader | gzip.GzipFile]:
    try:
        stream = gzip.GzipFile(path) if is_gzip(path) else path.open("rb")
    except FileNotFoundError:
        raise UserError(fetch_error(path) or f"{path} does not exist. Check its path in adtarget.toml.") from None
    except OSError as error:
        raise UserError(f"{path} cannot be opened: {error.strerror}.") from None
    try:
        with stream:
            yield stream
    except (EOFError, gzip.BadGzipFile, zlib.error):
        raise UserError(f"{path} is a damaged or unfinished gzip file. Copy it again.") from None


@contextmanager
def open_text(path: Path, encoding: str) -> Iterator[TextIO]:
    with open_bytes(path) as stream:
        try:
            text = io.TextIOWrapper(stream, encoding, errors="surrogateescape", newline="")
        except LookupError:
            raise UserError(f"'{encoding}' is not an encoding. Use a name such as cp1250 or shift_jis.") from None
        try:
            yield text
        except UnicodeError:
            raise wrong_encoding(path, encoding) from None


def read_lines(text: TextIO, path: Path) -> Iterator[str]:
    """The lines with their ends, never holding more than the longest row allowed."""
    while line := text.readline(MAX_ROW_BYTES):
        if len(line) == MAX_ROW_BYTES:
            raise UserError(f"{path} has a line of over {MAX_ROW_BYTES:,} characters. Is it a table?")
        yield line.lstrip("\ufeff")  # files that were joined have a byte order mark at each seam


def read_text(path: Path, encoding: str | None = None) -> str:
    """The whole of a text file, with \\n for its line ends."""
    encoding = encoding or find_encoding(path)
    with open_text(path, encoding) as stream:
        text = stream.read(MAX_TEXT_CHARACTERS + 1)
    if len(text) > MAX_TEXT_CHARACTERS:
        raise UserError(f"{path} has over {MAX_TEXT_CHARACTERS:,} characters, which is too long to read as a text.")
    if "\0" in text or UNDECODABLE.search(text):
        raise wrong_encoding(path, encoding)
    return re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))


def find_encoding(path: Path) -> str:
    """As `scan_file` does, in a fifth of its time."""
    accented: list[bytes] = []
    for block in _blocks(path):
        _note_accents(block, accented)
    return _encoding_of(accented, path)


def scan_file(path: Path, encoding: str | None = None) -> FileScan:
    """Count the lines and, unless it is given, tell the encoding."""
    line_ends, tail, padded, tabs, quotes, points = 0, b"", False, False, False, False
    accented: list[bytes] = []
    for block in _blocks(path):
        line_ends += block.count(b"\n")
        tail = (tail + block[-4096:])[-4096:]
        padded = padded or _may_be_padded(block)
        tabs, quotes, points = tabs or b"\t" in block, quotes or b'"' in block, points or b"." in block
        _note_accents(block, accented)
    trailing_ends = tail[len(tail.rstrip(b"\r\n")) :].count(b"\n")
    lines = line_ends + (bool(tail) and not tail.endswith(b"\n"))
    fenced = tail.rstrip().endswith(b"\n```")
    return FileScan(
        encoding or _encoding_of(accented, path), lines, max(trailing_ends - 1, 0), padded, tabs, quotes, points, fenced
    )


def wrong_encoding(path: Path, encoding: str) -> UserError:
    return UserError(f"{path} is not {encoding} text. Save it as UTF-8, or set `encoding` in its section.")


def _blocks(path: Path) -> Iterator[bytes]:
    with open_bytes(path) as stream:
        while block := stream.read(_BLOCK_BYTES) + stream.readline(MAX_ROW_BYTES):
            yield block


def _note_accents(block: bytes, accented: list[bytes]) -> None:
    if len(accented) < _ACCENTED_LINES and not block.isascii():
        accented += _FROM_AN_ACCENT.findall(block)[:_ACCENTED_LINES]


def _may_be_padded(block: bytes) -> bool:
    is_prose = block.count(b" ", 0, 20_000) > 1_000  # quicker to trim than to search
    may_not_break = b"\xa0" in block or b"\xaf" in block  # the last bytes of the no-break spaces
    # One byte is much quicker to find than two.
    is_guarded = b"'" in block or b"\0" in block or (b"=" in block and b'="' in block)
    return is_prose or may_not_break or is_guarded or block.startswith(b" ") or bool(_SPACE_AT_AN_EDGE.search(block))


def _encoding_of(accented: Sequence[bytes], path: Path) -> str:
    """Go by the byte order mark, or else the line with the most accents: a stray byte then spoils only its own row."""
    if not accented:
        return "utf_8"
    from charset_normalizer import from_bytes

    mark = _BYTE_ORDER_MARK.match(accented[0])
    sample = mark[0] if mark else max(accented, key=lambda line: len(line.translate(None, _ASCII)))
    # Left to rank them, the library takes short UTF-8 texts for cp1252, and cp1252 for cp1250.
    matches = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False)
    encoding = next((name for name in _ENCODINGS for match in matches if name in match.could_be_from_charset), None)
    if not encoding or (encoding == "cp1252" and _UTF8_ACCENT.search(b"\n".join(accented))):
        raise wrong_encoding(path, "all UTF-8, all UTF-16 or all cp1252")
    return encoding
