"""Picks the maker of each kind of fake. A fake depends on key, scope, locale and value."""

from functools import lru_cache

from anonymizer.core.labels import ID_LABELS, KEPT_BY_DEFAULT
from anonymizer.replace.contacts import fake_domain, fake_ip, fake_phone, fake_url
from anonymizer.replace.generalize import OLD_AGE, age_band
from anonymizer.replace.ids import fake_id
from anonymizer.replace.keyed import Keyed
from anonymizer.replace.people import Cast, People
from anonymizer.replace.places import Places
from anonymizer.replace.pools import Pools
from anonymizer.replace.words import plain, whole_number

# Anything longer is no single name or number, and gets a tag.
LONGEST_VALUE = 300


class Surrogates:
    """The fakes of one scope."""

    def __init__(self, keyed: Keyed, pools: Pools, locale: str) -> None:
        self._keyed, self._locale = keyed, locale
        self._people, self._places = People(keyed, pools), Places(keyed, pools)
        self._impersonal = lru_cache(maxsize=5_000)(self._make_impersonal)

    def fake(self, label: str, value: str, cast: Cast) -> str | None:
        """None asks for a tag."""
        if label == "AGE":
            band = age_band(label, value)
            return band if band and band.startswith(OLD_AGE) else None
        fake = self._made(label, value, cast) if len(value) <= LONGEST_VALUE else None
        return None if fake is None or plain(fake) == plain(value) else fake

    def _made(self, label: str, value: str, cast: Cast) -> str | None:
        match label:
            case "PERSON":
                return self._people.name(value, cast)
            case "USERNAME" | "EMAIL_ADDRESS":
                login, at, domain = value.rpartition("@")
                if login:
                    return self._people.login(login, cast) + at + fake_domain(self._keyed, domain)
                return self._people.login(value, cast) if label == "USERNAME" else None
        number = value if label == "SECRET" else whole_number(value)
        fake = self._impersonal(label, number)
        return fake and fake + value[len(number) :]

    def _make_impersonal(self, label: str, value: str) -> str | None:
        keyed = self._keyed
        match label:
            case "LOCATION" | "ORGANIZATION" | "ADDRESS":
                return self._places.place(label, value)
            case "PHONE_NUMBER":
                return fake_phone(keyed, value, self._locale)
            case "URL":
                return fake_url(keyed, value)
            case "IP_ADDRESS":
                return fake_ip(keyed, value)
            case "SECRET":
                # Even the shape of a password helps to guess it.
                return keyed.code(16, "secret", value)
        is_own_code = label not in KEPT_BY_DEFAULT and any(map(str.isdigit, value))
        return fake_id(keyed, label, value) if label in ID_LABELS or is_own_code else None
