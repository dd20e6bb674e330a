"""Fakes for names and logins. Each part of a name maps alone, so its forms match without shared state."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from string import ascii_lowercase

import regex

from anonymizer.replace.ids import fake_digits
from anonymizer.replace.keyed import Keyed
from anonymizer.replace.pools import Pools
from anonymizer.replace.words import TOKEN, cased_like, plain, tokens_in, word_set

_TITLES = word_set(
    "mr mrs ms miss mx dr prof professor doctor nurse sir dame rev sgt capt sr sra srta dra herr frau mme mlle"
)
_SUFFIXES = word_set("jr sr ii iii iv md phd rn np esq dds")
_PARTICLES = word_set("van von der den de del della la los las da dos du bin ibn and")
_NEVER_NAMES = word_set("der los las dos ibn and")
_PARTICLE_PAIR = regex.compile(r"(?i)\b(?:v[ao]n\s+de[rn]?|de\s+l(?:a|as|os))(?=\s+\p{L})")
_MAX_REMEMBERED = 50_000


def _is_surely_particle(token: regex.Match[str], name: str) -> bool:
    """Van, Du and Della are also given names, unless their spelling or their neighbour says otherwise."""
    return (
        plain(token[0]) in _NEVER_NAMES
        or (token[0].islower() and not name.islower())
        or any(pair.start() <= token.start() < pair.end() for pair in _PARTICLE_PAIR.finditer(name))
    )


def name_tokens(name: str, *, doubtful: bool = True) -> Iterator[regex.Match[str]]:
    """The words and numbers of a name, without its titles, suffixes, particles and possessives.

    A particle within the name that could be a given name counts as a word, if `doubtful` ones are wanted.
    """
    tokens = [token for token in tokens_in(name) if token.lastgroup != "possessive"]
    if len(tokens) == 1:
        yield tokens[0]
        return
    named = False
    for index, token in enumerate(tokens, 1):
        word = plain(token[0])
        # What stands before a comma is a surname, as in "Herr, John".
        inner = index < len(tokens) and name[token.end()] != ","
        is_title = inner and not named and word in _TITLES
        is_particle = (
            inner and word in _PARTICLES and ((named and not doubtful) or _is_surely_particle(token, name))
        )
        is_article = inner and word in ("al", "el") and name[token.end()] == "-"
        if not (is_title or is_particle or is_article or (named and word in _SUFFIXES)):
            named = True
            yield token


def _plain_tokens(name: str) -> list[tuple[regex.Match[str], str]]:
    return [(token, plain(token[0])) for token in name_tokens(name)]


def name_words(name: str) -> list[str]:
    """For comparing names, so the case of a particle must not count."""
    return [plain(token[0]) for token in name_tokens(name, doubtful=False)]


@dataclass(repr=False)
class Cast:
    """The people of one document, kept only to notice clashes and to read logins."""

    real: set[str] = field(default_factory=set)
    _owners: dict[frozenset[str], frozenset[str]] = field(default_factory=dict)
    _tokens: dict[str, list[tuple[regex.Match[str], str]]] = field(default_factory=dict)

    def meet(self, names: Collection[str]) -> None:
        if len(self.real) > _MAX_REMEMBERED or len(self._owners) > _MAX_REMEMBERED:
            self.real.clear()
            self._owners.clear()
        self._tokens = {name: _plain_tokens(name) for name in names}
        self.real.update(word for tokens in self._tokens.values() for _, word in tokens if len(word) > 1)

    def tokens(self, name: str) -> list[tuple[regex.Match[str], str]]:
        return self._tokens.get(name) or _plain_tokens(name)

    def admits(self, fakes: dict[str, str], surnames: Collection[str]) -> bool:
        """Strangers may come to share a given name, but not a surname or all that a mention shows."""
        if not self.real.isdisjoint(fakes.values()):
            return False
        claims = [(frozenset(fakes.values()), frozenset(fakes))]
        claims += [(frozenset([fakes[part]]), frozenset([part])) for part in surnames]
        if any(self._owners.get(fake, real) != real for fake, real in claims):
            return False
        for fake, real in (*claims, *((frozenset([f]), frozenset([r])) for r, f in fakes.items())):
            self._owners.setdefault(fake, real)
        return True


class People:
    def __init__(self, keyed: Keyed, pools: Pools) -> None:
        self._keyed, self._pools = keyed, pools
        self._letter, self._part = cache(self._new_letter), lru_cache(maxsize=5_000)(self._new_part)

    def _new_letter(self, initial: str) -> str:
        """Letters trade places with those that have about as many names, lest every M share the few X names."""
        letter = initial if initial in ascii_lowercase else ascii_lowercase[ord(initial) % 26]
        band = next(band for band in self._pools.bands if letter in band)
        return band[self._keyed.successor(band.index(letter), len(band), "initials")]

    def _new_part(self, word: str) -> str:
        if word.isnumeric():
            return fake_digits(self._keyed, word) if word.isascii() else "0" * len(word)
        if len(word) == 1:
            return self._pools.initials[self._letter(word[0])].upper()
        names = self._pools.names(self._pools.kind(word) or "surname", self._letter(word[0]))
        return names[self._keyed.below(len(names), "name", word)]

    def name(self, value: str, cast: Cast) -> str | None:
        """None where the fake would merge two of the document's people, or is the real name of one."""
        pieces: list[str] = []
        position, fakes = 0, {}
        for token, spelling in cast.tokens(value):
            word = spelling or "x"
            if self._is_initials(token[0], word, value):
                fake = "".join(map(self._part, word))
            else:
                fake = self._part(word)
                if len(word) > 1:
                    fakes[word] = plain(fake)
            pieces += value[position : token.start()], cased_like(token[0], fake)
            position = token.end()
        surnames = [word for word in fakes if self._pools.kind(word) in (None, "surname")]
        return "".join(pieces) + value[position:] if cast.admits(fakes, surnames) else None

    def _is_initials(self, written: str, word: str, name: str) -> bool:
        """As in "EV" and "Voss EM", but not "WU" or "UME OKAFOR"."""
        if not (1 < len(word) <= 3 and written.isupper()):
            return False
        if not name.isupper():
            return len(word) == 2 and self._pools.kind(word) != "surname"
        return written == name and not self._pools.kind(word)

    def login(self, value: str, cast: Cast) -> str:
        def fake(token: regex.Match[str]) -> str:
            parts = self._login_parts(plain(token[0]) or "x", cast) if token["word"] else [plain(token[0])]
            return cased_like(token[0], "".join(plain(self._part(part)).title() for part in parts))

        return TOKEN.sub(fake, value)

    def _login_parts(self, word: str, cast: Cast) -> list[str]:
        """Read "evoss" as e + voss: by the document's names, else by the lists, else as initial and surname."""
        for is_name in (cast.real.__contains__, self._pools.kind):
            if len(word) == 1 or is_name(word):
                return [word]
            if len(word) > 3 and is_name(word[1:]):
                return [word[0], word[1:]]
            for cut in range(3, len(word) - 1):
                if is_name(word[:cut]) and is_name(word[cut:]):
                    return [word[:cut], word[cut:]]
            if len(word) > 3 and is_name(word[:-1]):
                return [word[:-1], word[-1]]
            if len(word) > 5 and is_name(word[2:]):
                return [word[0], word[1], word[2:]]
        return [word[0], word[1:]]
