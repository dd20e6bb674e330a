"""Random values for the slots of one language's templates."""

import datetime
import random
import re
import tomllib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from faker import Faker

from anonymizer.language.cues import bundled_list
from models.multilingual.sources import LOCALES, faker_names, faker_towns, lexicon_words
from models.ner.people import People, Person, Pool, held_out
from models.ner.sources import own_list, public_list
from models.ner.values import Values, alternatives

_NAMED_LISTS = "hospital company school bank lawfirm pharmacy shop agency state county unit".split()
_PLAIN_LISTS = "profession nationality condition eponym product".split()
_UNACCENTED = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss"})


def read_slots(language: str) -> dict[str, Any]:
    shared, own = (
        tomllib.loads((Path(__file__).parent / f"slots/{name}.toml").read_text(encoding="utf-8"))
        for name in ("all", language)
    )
    return own | {table: shared[table] | own.get(table, {}) for table in shared}


def read_clauses(language: str) -> dict[str, list[str]]:
    return {
        slot: alternatives(patterns)
        for name in ("all", language)
        for slot, patterns in tomllib.loads(
            (Path(__file__).parent / f"clauses/{name}.toml").read_text(encoding="utf-8")
        ).items()
    }


def _medical_words(work: Path, language: str) -> list[str]:
    """Every word of the clusters in which our own list of conditions is dense. In German, the nouns."""
    words = [word for word in lexicon_words(work, language) if word[2] == "plain" and len(word[0]) > 5]
    conditions = set(" ".join(own_list(f"{language}/condition")).lower().split())
    counts = Counter(cluster for spelling, _, _, cluster in words if spelling.lower() in conditions)
    dense = {cluster for cluster, _ in counts.most_common(3)}
    return [
        word for word, _, _, cluster in words if cluster in dense and word.istitle() == (language == "de")
    ]


class LocalPeople(People):
    """Mostly people of the language's own countries, named by their customs."""

    def __init__(self, corpora: Path, generator: random.Random, language: str, kinds: dict[str, list[str]]):
        super().__init__(corpora, generator)
        self._customs = read_slots(language)
        wordlike = own_list(f"{language}/wordlike_first_names")
        local = {
            42: faker_names(language),
            22: [kinds["first"][:5000], kinds["first"][:5000], kinds["surname"][:12_000]],
            10: [wordlike, wordlike, own_list(f"{language}/wordlike_surnames")],
        }
        # The pools of the English recipe, whose first three are American, stand for everyone else.
        self._weights = [2, 2, 0] + [0.5] * (len(self._pools) - 3) + list(local)
        self._pools += [
            Pool(*[[name for name in names if not held_out(name)] for names in pool])
            for pool in local.values()
        ]
        self._nicknames = own_list(f"{language}/nicknames")

    def _follows(self, custom: str, usual_share: float = 0.0) -> bool:
        return self._random.random() < float(self._customs.get(custom, usual_share))

    def surname(self, pool: Pool | None = None) -> str:
        name = super().surname(pool)
        if name.isalpha() and self._follows("particle_share", 0.04):
            name = self._random.choice(self._customs["particles"]) + name
        return name.translate(_UNACCENTED) if self._random.random() < 0.1 else name

    def spell(self, person: Person, form: str) -> str:
        last = person.last
        if form in ("name", "lastfirst", "last") and self._follows("second_surname"):
            last = last if form == "last" and self._random.random() < 0.5 else f"{last} {self.surname()}"
        if self._follows("capital_surname", 0.03):
            last = last.upper()
        if form in ("name", "lastfirst") and self._follows("surname_first", 0.08):
            return f"{last} {person.first}"
        return super().spell(Person(person.first, person.middle, last), form)


class LocalValues(Values):
    def __init__(self, corpora: Path, work: Path, generator: random.Random, language: str) -> None:
        super().__init__(corpora, generator)
        kinds: dict[str, list[str]] = {}
        for spelling, _, kind, _ in lexicon_words(work, language):
            if len(spelling) > 2 and not spelling.isupper() and not held_out(spelling):
                kinds.setdefault(kind, []).append(spelling.title())
        self.people = LocalPeople(corpora, generator, language, kinds)
        self._spelling = read_slots(language)
        self._fakers = [Faker(locale) for locale in LOCALES[language]]
        for faker in self._fakers:
            faker.seed_instance(generator.random())
        self.slots |= {
            "surname": self.people.surname,
            "fakerstreetname": lambda: generator.choice(self._fakers).street_name(),
            "fakeriban": self._iban,
            "fakerplate": lambda: generator.choice(self._fakers).license_plate(),
        }
        plain = kinds["plain"][300:30_000]
        self._add_choice("plainword", plain)
        abroad = self.slots["town"]
        self.slots["town"] = lambda: abroad() if generator.random() < 0.15 else self._frequent(kinds["place"])
        self.widen(
            "town", [town for town in faker_towns(language) if not held_out(town)] or kinds["place"], 0.4
        )
        for slot, patterns in self._spelling["slots"].items():
            self._add_choice(slot, alternatives(patterns))
        for slot, formats in self._spelling["dates"].items():
            self._add_local_date(slot, alternatives(formats))
        for slot in _NAMED_LISTS:
            self._add_choice(f"known{slot}", own_list(f"{language}/{slot}"))
        for slot in _PLAIN_LISTS:
            self._add_choice(slot, own_list(f"{language}/{slot}"))
        self._add_choice("drug", bundled_list(f"drugs_{language}"))
        for slot, clauses in read_clauses(language).items():
            self._add_choice(slot, clauses)
        self.slots["uppersurname"] = lambda: self.people.surname().upper()
        self._add_choice("dressing", own_list("dressings"))
        self.widen("drug", own_list("european_drugs"), 0.4)
        self._add_choice("car", own_list("vehicles"))
        self._add_choice("gadget", own_list("gadgets"))
        self.widen("product", own_list("vehicles") + own_list("gadgets"), 0.3)
        short = [word.upper() for word in public_list(corpora, "abbreviations") if word.isalpha()]
        self._add_choice("abbr", [word for word in short if len(word) <= 5])
        self._add_choice("term", _medical_words(work, language))
        learned = re.findall(r"\b[a-z]{9,}", " ".join(public_list(corpora, "conditions")))
        self.widen("term", sorted({word.title() if language == "de" else word for word in learned}), 0.15)
        self.widen("condition", ["«term»", "«term» «term»", "«abbr»"], 0.3)
        self.widen("eponym", ["«eponymphrase»"], 0.5)
        self.widen("knowncompany", own_list("companies"), 0.15)
        self.widen("product", own_list("products"), 0.2)
        for name, share in (("generic", 0.3), ("brand", 0.25)):
            drugs = (corpora / f"lists/drugs_{name}.txt").read_text(encoding="utf-8").splitlines()
            self.widen("drug", [drug.title() for drug in drugs if drug.isalpha() and len(drug) > 6], share)

    def _frequent(self, words: Sequence[str]) -> str:
        return words[int(len(words) * self.random.random() ** 3)]

    def _iban(self) -> str:
        iban = self.random.choice(self._fakers).iban()
        return self.random.choice(["", " "]).join(iban[n : n + 4] for n in range(0, len(iban), 4))

    def _add_local_date(self, slot: str, formats: list[str]) -> None:
        months = self._spelling["months"].split()
        spoken = {part: alternatives(self._spelling[f"{part}s"]) for part in ("day", "year")}

        def date() -> str:
            first_year = self.random.choice([1925, 2012])
            day = datetime.date(first_year, 1, 1) + datetime.timedelta(
                self.random.randrange((2030 - first_year) * 365)
            )
            month = months[day.month - 1]
            parts = {"d": day.day, "dd": f"{day:%d}", "m": day.month, "mm": f"{day:%m}", "yy": f"{day:%y}"}
            parts |= {"yyyy": day.year, "month": month, "Month": month.title()}
            parts |= {"mon": month[: self.random.choice([3, 3, 4])]}
            parts |= {part: self.random.choice(words) for part, words in spoken.items()}
            return f"«DATE={self.random.choice(formats).format(**parts)}»"

        self.slots[slot] = date
