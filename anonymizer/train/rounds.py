"""What a merged model records of its sites, round by round, and the privacy that each has spent in all."""

import math
import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from anonymizer.core.extras import require
from anonymizer.train.private import Guarantee


@dataclass(frozen=True)
class Site:
    """All that a site says of itself. Counts, scores, threshold and epochs come from its documents, so they stay."""

    name: str
    language: str
    base: str
    real_values: bool
    canaries: bool
    privacy: Guarantee | None

    @classmethod
    def parse(cls, stored: dict[str, Any]) -> "Site":
        # Another site wrote these, and they go into a card and onto a terminal.
        name, language, base = (re.sub(r"[^\w ,./-]", "?", stored[k]) for k in ("name", "language", "base"))
        privacy = Guarantee(**stored["privacy"]) if stored["privacy"] else None
        return cls(name, language, base, bool(stored["real_values"]), bool(stored["canaries"]), privacy)


def composed(rounds: Sequence[Sequence[Site]]) -> dict[str, float] | None:
    """The epsilon and delta of a site that was any one of these in each round. None if one had no guarantee."""
    guarantees = [[site.privacy for site in sites if site.privacy] for sites in rounds]
    if list(map(len, guarantees)) != list(map(len, rounds)):
        return None
    rdp = require("opacus.accountants.analysis.rdp", "train")
    orders = require("opacus.accountants", "train").RDPAccountant.DEFAULT_ALPHAS
    curves = {
        g: rdp.compute_rdp(q=g.sample_rate, noise_multiplier=g.noise_multiplier, steps=g.steps, orders=orders)
        for g in set().union(*guarantees)
    }
    total = sum(np.max([curves[g] for g in candidates], axis=0) for candidates in guarantees)
    delta = min(g.delta for g in curves)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # That another order might give a lower bound.
        epsilon, _ = rdp.get_privacy_spent(orders=orders, rdp=total, delta=delta)
    return {"epsilon": math.ceil(epsilon * 10) / 10, "delta": delta}


def account(rounds: Sequence[Sequence[Site]]) -> list[dict[str, Any]]:
    """An entry for each name. Sites that share one cannot be told apart, so each gets the worst of their round."""
    entries = []
    for name in sorted({site.name for sites in rounds for site in sites}):
        own = [named for sites in rounds if (named := [site for site in sites if site.name == name])]
        entries.append(
            {
                "name": name,
                "sites": max(map(len, own)),
                "rounds": len(own),
                "real_values": any(site.real_values for sites in own for site in sites),
                "canaries": any(site.canaries for sites in own for site in sites),
                "privacy": composed(own),
            }
        )
    return entries
