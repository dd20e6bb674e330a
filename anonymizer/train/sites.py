"""A site's X25519 keys, the list of all sites, and a site's record of what it has masked. Needs no torch."""

import base64
import json
import re
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey

from anonymizer.core.encoding import decode
from anonymizer.core.errors import AnonymizerError
from anonymizer.core.keys import Key
from anonymizer.engine.output import atomic_file, sole_writer

FORMAT_VERSION = 1
FEWEST_SITES, MOST_SITES = 3, 100
WEIGHT_RANGE = (0.01, 1_000_000)
_KIND = "anonymizer-site-v1:"
# The last letter holds two spare bits, which must be zero, so that a key has one spelling.
_PUBLIC_KEY = re.compile(rf"{_KIND}[\w-]{{42}}[AEIMQUYcgkosw048]=", re.ASCII)
_LONGEST_LIST = 100_000


def _private_key(key: Key) -> X25519PrivateKey:
    return X25519PrivateKey.from_private_bytes(key.derive("merge/site"))


def public_key(key: Key) -> str:
    return _KIND + base64.urlsafe_b64encode(_private_key(key).public_key().public_bytes_raw()).decode()


def shared_key(key: Key, other: str) -> Key:
    """What this site and the one with the public key `other` both arrive at, and nobody else."""
    theirs = X25519PublicKey.from_public_bytes(base64.urlsafe_b64decode(other.removeprefix(_KIND)))
    try:
        return Key(_private_key(key).exchange(theirs))
    except ValueError:  # A point of low order, which would give a secret that everyone knows.
        raise AnonymizerError("--sites holds a key that `keygen` did not make; ask for it again") from None


def read_sites(path: Path, key: Key) -> list[str]:
    """The public keys, sorted. Each has a line of its own, on which a name or a remark may stand too."""
    if not path.is_file() or path.stat().st_size > _LONGEST_LIST:
        raise AnonymizerError("--sites takes a small file with one public key a line; check the path")
    keys = []
    for number, line in enumerate(decode(path.read_bytes())[0].splitlines(), 1):
        line = line.replace("\ufeff", "").strip()
        if not line or line.startswith("#"):
            continue
        if not (found := _PUBLIC_KEY.findall(line)):
            raise AnonymizerError(f"--sites, line {number}: no public key; make one with `keygen --public`")
        keys += found
    if len(set(keys)) < len(keys):
        raise AnonymizerError("--sites holds a key twice; each site needs a key of its own")
    if not FEWEST_SITES <= len(keys) <= MOST_SITES:
        raise AnonymizerError(
            f"--sites must list {FEWEST_SITES} to {MOST_SITES} sites; of two, the sum gives each the other's model"
        )
    if public_key(key) not in keys:
        raise AnonymizerError("--sites lacks the public key of --key-file; add it at every site")
    return sorted(keys)


def record_path(key_file: Path) -> Path:
    return key_file.resolve().with_name(key_file.resolve().name + ".rounds")


def record_round(key_file: Path, round_name: str, *, model: str, masking: str) -> None:
    """Refuse a second use of a round or of a model. To repeat the very same is harmless.

    Two files under the same masks give away their difference. Two sums that hold the same model give away what
    else differs between them, such as a site that is in one alone.
    """
    path, entry = record_path(key_file), {"model": model, "masking": masking}
    with sole_writer(path, "the .rounds file beside --key-file"):
        rounds = _recorded(path)
        if rounds.get(round_name, entry) != entry:
            raise AnonymizerError(
                "this key has masked that --round already, with another model, weight or list of sites; "
                "all sites must agree on a new --round"
            )
        if any(name != round_name and earlier["model"] == model for name, earlier in rounds.items()):
            raise AnonymizerError(
                "this model was masked for another --round, and two sums with it could give a site away; "
                "train again"
            )
        record = {"format_version": FORMAT_VERSION, "rounds": rounds | {round_name: entry}}
        with atomic_file(path) as file:
            file.write(json.dumps(record, indent=2).encode())


def _recorded(path: Path) -> dict[str, dict[str, str]]:
    if not path.exists():
        return {}
    try:
        record = json.loads(path.read_bytes())
        if record["format_version"] > FORMAT_VERSION:
            raise AnonymizerError("the .rounds file beside --key-file comes from a newer release; upgrade")
        return {name: {k: entry[k] for k in ("model", "masking")} for name, entry in record["rounds"].items()}
    except (ValueError, LookupError, TypeError, AttributeError):
        raise AnonymizerError(
            "the .rounds file beside --key-file is damaged; restore it, or make a new key"
        ) from None
