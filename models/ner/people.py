"""Invented people from many countries, for filling templates."""

import importlib
import random
import unicodedata
import zlib
from dataclasses import dataclass
from pathlib import Path

from models.ner.sources import census_names, own_list

_OWN_ORIGINS = ["african", "arabic", "east_asian", "south_asian", "southeast_asian", "indigenous_pacific"]
_FAKER_ORIGINS = """cs_CZ da_DK de_DE en_GB en_IE en_IN en_NZ es_ES es_MX es_CO fi_FI fr_FR hr_HR hu_HU id_ID
    it_IT lt_LT nl_NL no_NO pl_PL pt_BR ro_RO sv_SE tr_TR sw yo_NG zu_ZA""".split()
_PARTICLES = [
    "van ",
    "van der ",
    "de ",
    "de la ",
    "von ",
    "al-",
    "El-",
    "bin ",
    "da ",
    "Di ",
    "O'",
    "Mc",
    "St. ",
]


def held_out(name: str) -> bool:
    """One name in ten never fills a template, so that measurements can use names the model was not taught."""
    return zlib.crc32(name.lower().encode()) % 10 == 0


def ascii_letters(name: str) -> str:
    return (
        "".join(c for c in unicodedata.normalize("NFKD", name.lower()) if c.isascii() and c.isalpha()) or "x"
    )


@dataclass(frozen=True)
class Pool:
    women: list[str]
    men: list[str]
    surnames: list[str]


@dataclass(frozen=True)
class Person:
    first: str
    middle: str
    last: str


def origin_pools(corpora: Path) -> dict[str, Pool]:
    """Every name by origin, the held-out ones too."""
    women, men, surnames = (
        census_names(corpora, kind) for kind in ("first_female", "first_male", "surnames")
    )
    wordlike = own_list("wordlike_first_names")
    pools = {
        "us_common": Pool(women[:400], men[:300], surnames[:1500]),
        "us_rare": Pool(women, men, surnames[:60_000]),
        "wordlike": Pool(wordlike, wordlike, own_list("wordlike_surnames")),
    }
    for origin in _OWN_ORIGINS:
        pools[origin] = Pool(
            *[[name.strip() for name in line.split(",")] for line in own_list(f"names_{origin}")]
        )
    for locale in _FAKER_ORIGINS:
        provider = importlib.import_module(f"faker.providers.person.{locale}").Provider
        kinds = [getattr(provider, f"first_names_{sex}", provider.first_names) for sex in ("female", "male")]
        last = getattr(provider, "unisex_last_names", provider.last_names)
        pools[locale] = Pool(*[sorted(names) for names in (*kinds, last)])
    return pools


class People:
    def __init__(self, corpora: Path, generator: random.Random) -> None:
        self._random = generator
        pools = origin_pools(corpora)
        self._pools = [
            Pool(*[[name for name in names if name and not held_out(name)] for names in vars(pool).values()])
            for pool in pools.values()
        ]
        weights = {"us_common": 32, "us_rare": 20, "wordlike": 7} | dict.fromkeys(_OWN_ORIGINS, 3)
        self._weights: list[float] = [weights.get(origin, 1) for origin in pools]
        self._nicknames = own_list("nicknames")

    def _pool(self) -> Pool:
        return self._random.choices(self._pools, self._weights)[0]

    def surname(self, pool: Pool | None = None) -> str:
        names = (pool or self._pool()).surnames
        name, other = self._random.choice(names), self._random.choice(names)
        roll = self._random.random()
        if roll < 0.06:
            return name + self._random.choice("-- ") + other
        if roll < 0.09:
            return self._random.choice(_PARTICLES) + name
        if roll < 0.16:
            return name[: len(name) // 2 + 1] + other[len(other) // 2 :].lower()
        return name

    def person(self, woman: bool) -> Person:
        pool = self._pool()
        given = pool.women if woman else pool.men
        first, middle = self._random.choice(given), self._random.choice(given)
        if self._random.random() < 0.02:
            first += "-" + self._random.choice(given)
        return Person(first, middle, self.surname(pool if self._random.random() < 0.7 else None))

    def spell(self, person: Person, form: str) -> str:
        first, middle, last = person.first, person.middle, person.last
        f, m, s = first[0], middle[0], last[0].upper()
        forms = {
            "first": [first],
            "last": [last],
            "name": [f"{first} {last}"] * 14
            + [
                f"{first} {m}. {last}",
                f"{first} {middle} {last}",
                f"{first} {m} {last}",
                f"{first} {last.upper()}",
            ]
            + [f"{first} {s}.", f"{f}. {last}"],
            "lastfirst": [
                spelling
                for plain in (
                    f"{last}, {first}",
                    f"{last}, {first} {m}.",
                    f"{last},{first} {m}",
                    f"{last}, {f}.",
                )
                for spelling in (plain, plain.upper())
            ]
            + [f"{last.upper()}, {first}", f"{last}, {first}"],
            "ilast": [f"{f}. {last}"] * 3 + [f"{f}.{last}", f"{f} {last}", f"{f}.{m}. {last}"],
            "firsti": [f"{first} {s}."] * 3 + [f"{first} {s}"],
            "initials": [f + s, f"{f}.{s}.", f + m + s, f"{f}.{m}.{s}.", f"{f}. {s}."],
            "nick": [self._random.choice(self._nicknames)],
            "spelled": [mark.join(ascii_letters(last).upper()) for mark in "-- "],
        }
        return self._random.choice(forms[form])

    def login(self, person: Person) -> str:
        first, last = ascii_letters(person.first), ascii_letters(person.last)
        number = str(self._random.choice([self._random.randrange(100), self._random.randrange(10_000)]))
        nick = ascii_letters(self._random.choice(self._nicknames))
        stems = [first[0] + last] * 3 + [
            f"{first}.{last}",
            f"{first}_{last}",
            first + last,
            first + last[0],
            first,
        ]
        stems += [
            last + first[0],
            f"{first[0]}.{last}",
            first.title() + last.title(),
            f"{nick}_{last}",
            nick + first,
        ]
        return self._random.choice(stems) + (number if self._random.random() < 0.35 else "")
