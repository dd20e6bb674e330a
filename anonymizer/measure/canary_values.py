"""Invented identifiers, and the wordings that carry them. data/canary/README.md says where they come from."""

import datetime
import json
import random
import re
import string
import tomllib
import unicodedata
from pathlib import Path

from anonymizer.language.calendars import CALENDARS

DATA = Path(__file__).parents[1] / "data" / "canary"
_SLOT = re.compile(r"\{(\w+)\}|[#@]")
# The pools of names are joined into regions, since each alone gets too few plants for an estimate.
_REGIONS = {
    "United States": "us_rare",
    "Africa": "african sw yo_NG zu_ZA",
    "Asia and the Middle East": "arabic south_asian southeast_asian en_IN id_ID tr_TR",
    "Indigenous and Pacific": "indigenous_pacific en_NZ",
    "Spanish and Portuguese": "es_ES es_MX es_CO pt_BR",
    "Eastern Europe": "cs_CZ hr_HR hu_HU lt_LT pl_PL",
    "Western Europe": "da_DK de_DE en_IE fi_FI fr_FR it_IT nl_NL no_NO sv_SE",
}
_REGION_OF = {pool: region for region, pools in _REGIONS.items() for pool in pools.split()}


def _plain(name: str) -> str:
    return re.sub(r"[^a-z]", "", unicodedata.normalize("NFKD", name.lower()))


class Inventor:
    """Writes English where it has no wordings in the language."""

    def __init__(self, generator: random.Random, language: str = "en") -> None:
        self._random = generator
        self.origin = ""  # Of the names in the value that was invented last.
        self._pools = json.loads((DATA / "pools.json").read_text(encoding="utf-8"))
        self._kinds = tomllib.loads((DATA / "wordings.toml").read_text(encoding="utf-8"))
        self.weights: dict[str, int] = {label: kind["weight"] for label, kind in self._kinds.items()}
        own = tomllib.loads((DATA / "languages.toml").read_text(encoding="utf-8")).get(language, {})
        for part in ("forms", "wordings"):
            for label, choices in own.get(part, {}).items():
                self._kinds[label][part] = choices
        english = (DATA / "harmless.txt").read_text(encoding="utf-8").splitlines()
        self.harmless: list[str] = own.get("harmless", english)
        self._months = CALENDARS[language if own else "en"][0].split()

    def wording(self, label: str) -> str:
        """A phrase with {} where the identifier goes."""
        return str(self._random.choice(self._kinds[label]["wordings"]))

    def value(self, label: str) -> str:
        return self.filled(self._random.choice(self._kinds[label]["forms"]))

    def filled(self, form: str) -> str:
        slots, choice = self._slots(), self._random.choice

        def fill(match: re.Match[str]) -> str:
            if match[1]:
                return slots[match[1]]
            return choice(string.digits if match[0] == "#" else "ABCDEFGHJKLMNPRSTUVWXYZ")

        return _SLOT.sub(fill, form)

    def _slots(self) -> dict[str, str]:
        choice, between = self._random.choice, self._random.randint
        pools = self._pools["people"]
        pool = self._random.choices(list(pools), [names["weight"] for names in pools.values()])[0]
        names, self.origin = pools[pool], _REGION_OF[pool]
        first, last = choice(names["given"]), choice(names["surnames"])
        day = datetime.date(1935, 1, 1) + datetime.timedelta(between(0, 92 * 365))
        ordinal = "th" if day.day // 10 == 1 else {1: "st", 2: "nd", 3: "rd"}.get(day.day % 10, "th")
        slots = {
            "first": first,
            "last": last,
            "other": choice(names["surnames"]),
            "first_plain": _plain(first),
            "last_plain": _plain(last),
            "letter": _plain(first)[:1],
            "at": "@",
            "town": choice(choice(list(self._pools["towns"].values()))),
            "n": between(2, 9),
            "house": between(2, choice([99, 4999])),
            "byte": between(11, 223),
            "other_byte": between(1, 254),
            "old": between(90, 104),
            "random": "".join(self._random.choices(string.ascii_letters + string.digits, k=between(12, 28))),
            "day": day.day,
            "dd": f"{day.day:02}",
            "nth": f"{day.day}{ordinal}",
            "m": day.month,
            "mm": f"{day.month:02}",
            "month": self._months[day.month - 1],
            "mon": self._months[day.month - 1][:3],
            "year": day.year,
            "yy": f"{day.year % 100:02}",
        }
        return {name: str(value) for name, value in slots.items()}
