"""Secure aggregation by pairwise masks (Bonawitz et al. 2017, without recovery from a dropout).

Each pair of sites derives one stream of random integers. One site adds it and the other takes it away, so a
file looks random, and the masks cancel only in the sum of all.
"""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np
from cryptography.hazmat.primitives.ciphers import Cipher
from cryptography.hazmat.primitives.ciphers.algorithms import ChaCha20

from anonymizer.core.errors import AnonymizerError
from anonymizer.core.keys import Key
from anonymizer.train.rounds import Site
from anonymizer.train.sites import shared_key
from anonymizer.train.updates import Update

FORMAT_VERSION = 1
_KEY_SHOWN = 27  # The kind, and eight letters.


@dataclass(frozen=True)
class Envelope:
    round: str
    sites: list[str]  # Their public keys, sorted.
    sender: str

    def context(self, update: Update) -> str:
        """The masks depend on this, so none is used again, and none cancels among sites that disagree."""
        agreed = json.dumps([self.round, self.sites, update.terms], sort_keys=True)
        return hashlib.sha256(agreed.encode()).hexdigest()


def add_masks(update: Update, envelope: Envelope, key: Key) -> None:
    for other in set(envelope.sites) - {envelope.sender}:
        secret = shared_key(key, other).derive(f"merge/mask/{envelope.context(update)}")
        stream = Cipher(ChaCha20(secret, nonce=bytes(16)), mode=None).encryptor()
        apply = np.add if envelope.sender < other else np.subtract
        for _, values in sorted(update.sums.items()):
            mask = np.frombuffer(stream.update(bytes(values.nbytes)), "<u8")
            apply(values, mask.reshape(values.shape), out=values)


def write_masked(file: IO[bytes], update: Update, envelope: Envelope) -> None:
    """As NumPy's ZIP of arrays, whose checksums show damage."""
    header = {
        "format_version": FORMAT_VERSION,
        "envelope": asdict(envelope),
        "site": asdict(update.sites[0]),
        "terms": update.terms,
    }
    arrays: dict[str, Any] = {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)}
    arrays |= update.tables | update.sums
    np.savez(file, **arrays)


def read_masked(path: Path) -> tuple[Update, Envelope]:
    with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
        header = json.loads(arrays["header"].tobytes())
        if header["format_version"] > FORMAT_VERSION:
            raise AnonymizerError("it comes from a newer release; upgrade anonymizer")
        terms = header["terms"]
        tables, sums = ({name: arrays[name] for name in terms[part]} for part in ("tables", "parameters"))
    return Update([Site.parse(header["site"])], terms, tables, sums), Envelope(**header["envelope"])


def check_joins(envelope: Envelope, earlier: Sequence[Envelope]) -> None:
    for number, other in enumerate(earlier, 1):
        if envelope.round != other.round:
            raise AnonymizerError(
                f"it is of another --round than MODEL {number}; give the files of one round"
            )
        if envelope.sites != other.sites:
            raise AnonymizerError(
                f"it is masked for other --sites than MODEL {number}; all need the same list"
            )
        if envelope.sender == other.sender:
            raise AnonymizerError(
                f"it comes from the same site as MODEL {number}; give each site's file once"
            )


def check_complete(envelopes: Sequence[Envelope]) -> None:
    sites = envelopes[0].sites
    if missing := sorted(set(sites) - {envelope.sender for envelope in envelopes}):
        raise AnonymizerError(
            f"the masks cancel only with all {len(sites)} sites; add the file of each whose public key begins "
            + " or ".join(ascii(key[:_KEY_SHOWN]) for key in missing)
        )
