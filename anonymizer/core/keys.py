"""One key file, from which each purpose derives a key of its own."""

import base64
import binascii
import os
import secrets
from dataclasses import dataclass, field
from pathlib import Path

from anonymizer.core.encoding import decode
from anonymizer.core.errors import AnonymizerError, InputError

ENVIRONMENT_VARIABLE = "ANONYMIZER_KEY"
_FULL, _CHECK_ONLY = "anonymizer-key-v1", "anonymizer-check-key-v1"
_SIZE = 32


def _hkdf(secret: bytes, purpose: str) -> bytes:
    from cryptography.hazmat.primitives.hashes import SHA256
    from cryptography.hazmat.primitives.kdf.hkdf import HKDF

    return HKDF(SHA256(), _SIZE, salt=None, info=f"anonymizer/v1/{purpose}".encode()).derive(secret)


def write_key_file(path: Path, line: str, mode: int) -> None:
    try:
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
    except FileExistsError:
        raise AnonymizerError(
            "the key file exists, and a key is never overwritten; choose another name"
        ) from None
    except OSError as error:
        raise AnonymizerError(f"cannot create the key file: {error.strerror}; check the folder") from None
    with os.fdopen(descriptor, "w", encoding="ascii") as file:
        file.write(f"{line}\n")


@dataclass(frozen=True)
class Key:
    """A `check_only` key can verify manifests and baselines, but cannot make or reverse a pseudonym."""

    secret: bytes = field(repr=False)
    check_only: bool = False
    throwaway: bool = False

    @classmethod
    def generate(cls, *, throwaway: bool = False) -> "Key":
        return cls(secrets.token_bytes(_SIZE), throwaway=throwaway)

    @classmethod
    def parse(cls, text: str, place: str = "the key") -> "Key":
        kind, _, encoded = text.strip().partition(":")
        try:
            secret = base64.b64decode(encoded, altchars=b"-_", validate=True)
        except (binascii.Error, ValueError):
            secret = b""
        if kind not in (_FULL, _CHECK_ONLY) or len(secret) != _SIZE:
            raise AnonymizerError(
                f"{place} is not a key of this release; make one with `anonymizer keygen FILE`"
            )
        return cls(secret, check_only=kind == _CHECK_ONLY)

    @classmethod
    def read(cls, path: Path) -> "Key":
        try:
            with path.open("rb") as file:
                content = file.read(1024)
        except OSError as error:
            raise AnonymizerError(f"--key-file: {error.strerror}; check the path") from None
        try:
            text = decode(content)[0].removeprefix("\ufeff")
        except InputError:
            text = ""
        return cls.parse(text, "--key-file")

    @classmethod
    def find(cls, path: Path | None) -> "Key | None":
        """The key in the file, or else in the environment, if there is one."""
        if path is not None:
            return cls.read(path)
        text = os.environ.get(ENVIRONMENT_VARIABLE)
        return cls.parse(text, ENVIRONMENT_VARIABLE) if text else None

    def write(self, path: Path) -> None:
        """Create the file, readable by its owner alone. An existing key is never replaced."""
        kind = _CHECK_ONLY if self.check_only else _FULL
        write_key_file(path, f"{kind}:{base64.urlsafe_b64encode(self.secret).decode()}", 0o600)

    def derive(self, purpose: str) -> bytes:
        """A key for making or reversing pseudonyms."""
        if self.check_only:
            raise AnonymizerError("this is a check-only key; pass the full key with --key-file")
        return _hkdf(self.secret, f"full/{purpose}")

    def check_part(self) -> "Key":
        return self if self.check_only else Key(_hkdf(self.secret, "check"), True, self.throwaway)

    def derive_for_checks(self, purpose: str) -> bytes:
        """A key for manifests and baselines, which the full key and its check-only part agree on."""
        return _hkdf(self.check_part().secret, f"check/{purpose}")
