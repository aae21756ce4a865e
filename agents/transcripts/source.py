"""Open a file whatever its compression and encoding, and give its text in pieces of bounded size."""

import codecs
import gzip
import zlib
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path

PIECE = 256 * 1024
GZIP = b"\x1f\x8b"
LONGEST_ESCAPE = len(r"\u0000")
GAP = r"\n[… left out …]\n"
TORN_GZIP = (EOFError, zlib.error, gzip.BadGzipFile)


@contextmanager
def opened(path: Path) -> Generator[BufferedIOBase]:
    with path.open("rb") as file:
        if file.peek(2).startswith(GZIP):
            with gzip.GzipFile(fileobj=file) as unpacked:
                yield unpacked
        else:
            yield file


def pieces(file: BufferedIOBase, start: bytes = b"") -> Iterator[str]:
    """`start` is what has been read already. A JSON string of over 1 MB loses its middle."""
    return _shortened(_whole_escapes(_decoded(file, start + _block(file))))


def _block(file: BufferedIOBase) -> bytes:
    block = bytearray()
    try:
        while len(block) < PIECE and (more := file.read1(PIECE - len(block))):
            block += more
    except TORN_GZIP:
        pass  # What came before the tear is still good, and the scanner counts the torn record.
    return bytes(block)


def _decoded(file: BufferedIOBase, block: bytes) -> Iterator[str]:
    # Windows PowerShell writes UTF-16 when output is sent to a file.
    wide = block.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    decoder = codecs.getincrementaldecoder("utf-16" if wide else "utf-8-sig")("replace")
    while block:
        yield decoder.decode(block)
        block = _block(file)


def _whole_escapes(texts: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Pieces that split no escape, each with a copy in which every quote is a real one."""
    carried = ""
    for text in texts:
        text = carried + text
        masked = text.replace("\\\\", "..")
        cut = masked.rfind("\\", -LONGEST_ESCAPE)
        if cut < 0:
            cut = len(text)
        carried = text[cut:]
        yield text[:cut], masked[max(masked.rfind("\n", 0, cut), 0) : cut].replace('\\"', "..")
    yield carried, carried


def _shortened(texts: Iterable[tuple[str, str]]) -> Iterator[str]:
    in_string, run, held = False, 0, ""
    for text, last_line in texts:
        quotes, new_line = last_line.count('"'), last_line.startswith("\n")
        if in_string and not quotes and not new_line:
            run += 1
            if run > 1:
                held = GAP + text if run > 2 else text
                continue
        else:
            in_string = (in_string and not new_line) != (quotes % 2 == 1)
            run = 0
        yield held + text
        held = ""
    yield held
