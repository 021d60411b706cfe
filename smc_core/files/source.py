"""A file's content, unpacked within the size limits."""

import gzip
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath

from smc_core import limits
from smc_core.errors import InputError

_CODE_FENCE = re.compile(r"^```\w*$", re.MULTILINE)
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x1f]")


@dataclass(frozen=True)
class Source:
    """Content decides the format. The `suffix` only settles what content leaves open."""

    data: bytes
    suffix: str

    @property
    def is_workbook(self) -> bool:
        return self.data.startswith(b"PK\x03\x04")

    @property
    def is_npy(self) -> bool:
        return self.data.startswith(b"\x93NUMPY")

    @cached_property
    def text(self) -> str:
        """The content as text whose lines end in a line feed. Empty for .xlsx and .npy."""
        if self.is_workbook or self.is_npy:
            return ""
        from bs4 import UnicodeDammit

        text = UnicodeDammit(self.data, user_encodings=["utf-8", "windows-1252"]).unicode_markup
        if text is None or _CONTROL_CHARACTER.search(text, 0, 2**16):
            raise InputError("This is not text, .xlsx or .npy. Save it as CSV or .xlsx.")
        text = text.replace("\r\n", "\n").replace("\r", "\n")
        return _CODE_FENCE.sub("", text) if "```" in text else text


def unpack(data: bytes, name: str) -> Source:
    require_size(len(data), limits.MAX_FILE_BYTES, "The file")
    if data.startswith(b"\x1f\x8b"):
        with parsing("gzip"), gzip.open(io.BytesIO(data)) as stream:
            data = stream.read(limits.MAX_UNPACKED_BYTES + 1)
        require_size(len(data), limits.MAX_UNPACKED_BYTES, "Unpacked, the file")
    if not data or data.isspace():
        raise InputError("The file is empty.")
    return Source(data, PurePath(name.lower().removesuffix(".gz")).suffix)


def require_size(n_bytes: int, limit: int, what: str) -> None:
    if n_bytes > limit:
        raise InputError(f"{what} is larger than the limit of {limit // 2**20} MB.")


@contextmanager
def parsing(format_name: str) -> Iterator[None]:
    """Report a parser's failure as bad input. Parsers raise every kind of error on broken files."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)[:200]
        raise InputError(f"The file is not valid {format_name}: {cause.rstrip('.')}.") from error
