"""Keyed choices and permutations. Every fake comes from here, so none depends on a random generator."""

import base64
import hashlib
import hmac
from functools import lru_cache

import numpy as np
from fastfpe import ff1  # type: ignore[import-untyped, unused-ignore]

# FF1 needs a million values at least. Walking down from there to a much smaller range would be slow.
_LEAST_BITS, _LARGEST_TABLE = 20, 30_000


def utf8(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def base32(data: bytes) -> str:
    return base64.b32encode(data).decode().rstrip("=").lower()


class Keyed:
    def __init__(self, secret: bytes) -> None:
        self._keyed_hash = hmac.new(secret, digestmod="sha256")  # Copying it is quicker than keying another.

    def digest(self, purpose: str, value: str = "") -> bytes:
        keyed_hash = self._keyed_hash.copy()
        keyed_hash.update(utf8(f"{purpose}\0{value}"))
        return keyed_hash.digest()

    def within(self, scope: str) -> "Keyed":
        return Keyed(self.digest("scope", scope)) if scope else self

    def below(self, limit: int, purpose: str, value: str = "") -> int:
        return int.from_bytes(self.digest(purpose, value)) % limit

    def code(self, length: int, purpose: str, value: str) -> str:
        """Letters and digits. The first is a letter, so that it is never taken for a counter."""
        digest = self.digest(purpose, value)
        return chr(ord("a") + int.from_bytes(digest[-4:]) % 26) + base32(digest[:20])[: length - 1]

    def successor(self, number: int, size: int, purpose: str) -> int:
        """The next number in a secret circular order of range(size): one to one, and never the same.

        The order is FF1 (NIST SP 800-38G) with cycle walking, or for a small range a shuffled table. Both ways
        to fit a cipher to a range are from Black and Rogaway, "Ciphers with Arbitrary Finite Domains".
        """
        key = self.digest("order", f"{purpose}\0{size:x}")
        if size <= _LARGEST_TABLE:
            return int(_successors(key, size)[number])
        shape, secret = f"0{max(_LEAST_BITS, (size - 1).bit_length())}b", key.hex()
        for cipher, step in ((ff1.encrypt, 1), (ff1.decrypt, 0)):
            bits = cipher(secret, "", "01", format(number, shape))
            while int(bits, 2) >= size:
                bits = cipher(secret, "", "01", bits)
            number = (int(bits, 2) + step) % size
        return number


@lru_cache(maxsize=64)
def _successors(key: bytes, size: int) -> "np.ndarray":
    order = np.argsort(np.frombuffer(hashlib.shake_256(key).digest(8 * size), ">u8"), kind="stable")
    successors = np.empty(size, np.int32)
    successors[order] = np.roll(order, -1)
    return successors
