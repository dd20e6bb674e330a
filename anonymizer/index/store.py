"""The index file: a map from secret terms to lists, which shows nothing but its rough size.

Each list is cut into blocks of one size. A block lies under the keyed digest of its term and number, encrypted under a
key of that term, and the file holds all blocks in the order of their digests, with random ones to round the count up.
This is the basic scheme of Cash and others, "Dynamic Searchable Encryption in Very-Large Databases" (NDSS 2014).

    "anonymizer-index 1\\n", 16 bytes of salt, 16 bytes that confirm the key, 16 that seal the count; then the blocks
"""

import bisect
import hmac
import itertools
import json
import mmap
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from anonymizer.core.errors import AnonymizerError
from anonymizer.core.keys import Key

_NAME, FORMAT_VERSION = b"anonymizer-index ", 1
_MAGIC = b"%s%d\n" % (_NAME, FORMAT_VERSION)
_FIELD, _CONTENT = 16, 96
_HEADER, _BLOCK = len(_MAGIC) + 3 * _FIELD, _FIELD + _CONTENT + 16
_LEAST_BLOCKS = 256
_DAMAGED = "--index is damaged; bring it back from a backup, or write it again with `run --index`"


def is_index(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_NAME)) == _NAME


def padded(count: int) -> int:
    """Rounds up to one of four sizes in each doubling."""
    step = 1 << max(0, count.bit_length() - 3)
    return max(_LEAST_BLOCKS, -(-count // step) * step)


class Cipher:
    """With a salt of its own, two indexes under one key share no digest."""

    def __init__(self, key: Key, salt: bytes | None = None) -> None:
        if key.throwaway:
            raise AnonymizerError("--index needs a key that you keep; pass --key-file, or set ANONYMIZER_KEY")
        self.salt = salt or os.urandom(_FIELD)
        self._key = hmac.digest(key.derive("index/1"), self.salt, "sha256")

    def token(self, term: str) -> bytes:
        return hmac.digest(self._key, term.encode("utf-8", "surrogatepass"), "sha256")

    def header(self, count: int) -> bytes:
        return _MAGIC + self.salt + self.token("key")[:_FIELD] + self.token(f"count {count}")[:_FIELD]


def _places(token: bytes) -> Iterator[tuple[bytes, bytes]]:
    """The digest and the nonce of each block in turn."""
    for number in itertools.count():
        yield hmac.digest(token, b"block %d" % number, "sha256")[:_FIELD], number.to_bytes(12)


def _cipher(token: bytes) -> AESGCM:
    return AESGCM(hmac.digest(token, b"content", "sha256"))


def blocks(token: bytes, items: Iterable[Any]) -> Iterator[bytes]:
    """A list as lines of JSON, ended by a zero byte."""
    cipher, places, pending = _cipher(token), _places(token), b""
    lines = (json.dumps(item, separators=(",", ":")).encode() + b"\n" for item in items)
    for line in itertools.chain(lines, [bytes(_CONTENT)]):
        pending += line
        while len(pending) >= _CONTENT:
            (digest, nonce), content, pending = next(places), pending[:_CONTENT], pending[_CONTENT:]
            yield digest + cipher.encrypt(nonce, content, None)


def filler() -> bytes:
    return os.urandom(_BLOCK)


def write_index(sink: IO[bytes], cipher: Cipher, count: int, ordered: Iterable[bytes]) -> None:
    sink.write(cipher.header(count))
    sink.writelines(ordered)


class Index:
    def __init__(self, path: Path, key: Key) -> None:
        try:
            with path.open("rb") as file:
                header = file.read(_HEADER)
                if not header.startswith(_MAGIC):
                    later = "was written by a later release; upgrade anonymizer"
                    raise AnonymizerError(
                        f"--index {later if header.startswith(_NAME) else 'is not an index'}"
                    )
                self._data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        except OSError as error:
            raise AnonymizerError(f"--index: {error.strerror}; check the path") from None
        self.cipher = Cipher(key, header[len(_MAGIC) :][:_FIELD])
        self._count, rest = divmod(len(self._data) - _HEADER, _BLOCK)
        expected = self.cipher.header(self._count)
        if len(header) == _HEADER and header[:-_FIELD] != expected[:-_FIELD]:
            raise AnonymizerError("--index was made with another key; check --key-file")
        if rest or header != expected:
            raise AnonymizerError(_DAMAGED)

    def _digest_at(self, number: int) -> bytes:
        return self._block(number)[:_FIELD]

    def _block(self, number: int) -> bytes:
        start = _HEADER + number * _BLOCK
        return self._data[start : start + _BLOCK]

    def look_up(self, term: str) -> list[Any]:
        token, parts = self.cipher.token(term), list[bytes]()
        cipher = _cipher(token)
        for digest, nonce in _places(token):
            block = self._block(bisect.bisect_left(range(self._count), digest, key=self._digest_at))
            if not block.startswith(digest):
                if parts:
                    raise AnonymizerError(_DAMAGED)
                break
            try:
                parts.append(cipher.decrypt(nonce, block[_FIELD:], None))
            except InvalidTag:
                raise AnonymizerError(_DAMAGED) from None
            if parts[-1].endswith(b"\0"):
                break
        return list(json.loads(b"[%s]" % b",".join(b"".join(parts).rstrip(b"\0").splitlines())))
