"""Any provider of Faker, as the action `fake`."""

import threading
from typing import Any

from anonymizer.core.errors import AnonymizerError
from anonymizer.policy.settings import check_choice
from anonymizer.replace.keyed import Keyed
from anonymizer.replace.tags import canonical
from anonymizer.replace.words import cased_like, plain

_TRIES = 20


class Provider:
    def __init__(self, name: str, locale: str) -> None:
        from faker import Faker
        from faker.config import AVAILABLE_LOCALES

        check_choice("--locale for the installed Faker", locale, AVAILABLE_LOCALES)
        self._name, self._faker, self._lock = name, Faker(locale), threading.Lock()
        for provider in self._faker.get_providers():
            # Faker takes the Italian ones from a set, whose order differs from one process to the next.
            if isinstance(cities := getattr(provider, "cities", None), list):
                vars(provider)["cities"] = sorted(cities)
        names = {
            n for p in self._faker.get_providers() for n in dir(p) if n[0] != "_" and callable(getattr(p, n))
        }
        check_choice(f"provider {name!a} of Faker for {locale}", name, names)
        if not all(isinstance(self._draw(seed), str) for seed in range(3)):
            raise AnonymizerError(f"the provider {name} does not give text by itself; choose one such as job")

    def _draw(self, seed: int) -> Any:
        with self._lock:
            self._faker.seed_instance(seed)
            try:
                return self._faker.format(self._name)
            except Exception:
                return None  # It needs arguments or another package, or has no data in this locale.

    def fake(self, keyed: Keyed, label: str, value: str) -> str | None:
        """On one line, so that it cannot split a record, and never the original."""
        for attempt in range(_TRIES):
            new = self._draw(keyed.below(2**128, f"fake {self._name} {attempt}", canonical(label, value)))
            if isinstance(new, str) and plain(new) not in ("", plain(value)):
                return cased_like(value, ", ".join(filter(None, new.splitlines())))
        return None
