"""Tokens that hold their own value, under AES-SIV (RFC 5297): authenticated, and the same on every run."""

import base64
import re

from anonymizer.core.keys import Key
from anonymizer.replace.keyed import base32, utf8

TOKEN = re.compile(r"\[(?P<label>[A-Z][A-Z0-9_]{0,39})_enc1_(?P<sealed>[a-z0-9]*+)\]")
_SALT, _BLOCK = 6, 16


class Encryption:
    def __init__(self, key: Key) -> None:
        from cryptography.hazmat.primitives.ciphers.aead import AESSIV

        self._cipher = AESSIV(key.derive("encrypt/1/a") + key.derive("encrypt/1/b"))

    def encrypt(self, label: str, value: str, scope: bytes) -> str:
        """`scope` makes equal values differ between scopes. Padding hides the exact length."""
        content = scope[:_SALT] + utf8(value) + b"\x80"
        sealed = self._cipher.encrypt(content + bytes(-len(content) % _BLOCK), [label.encode()])
        return f"[{label}_enc1_{base32(sealed)}]"

    def decrypt(self, token: re.Match[str]) -> str | None:
        """None if the token was changed, or made with another key."""
        from cryptography.exceptions import InvalidTag

        sealed = token["sealed"]
        try:
            data = base64.b32decode(sealed + "=" * (-len(sealed) % 8), casefold=True)
            content = self._cipher.decrypt(data, [token["label"].encode()])
        except (InvalidTag, ValueError):
            return None
        return content[_SALT:].rstrip(b"\0")[:-1].decode("utf-8", "surrogatepass")
