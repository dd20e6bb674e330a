"""Which columns or keys `--field` selects, and which rule of the policy each falls under."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from anonymizer.policy.settings import FieldRule

_SHEET = re.compile(r"\Asheet \d+!")
_FILE = re.compile(r"([^!]+\.(?:\w{2,8}|\*))!(.+)", re.DOTALL)
NO_RULE = FieldRule()
UNUSED_RULE = "the policy has a rule for the field {}, which matched nothing"


@lru_cache(maxsize=1024)
def _pattern(name: str) -> re.Pattern[str]:
    """Brackets stand for arrays, and a question mark at the end belongs to a question."""
    head, *rest = (re.sub(r"\\\?(?!\Z)", ".", re.escape(part)) for part in re.split(r"\*+", name))
    # Taking the first place where each middle part fits keeps the time linear.
    body = "".join(f"(?>.*?{part})" for part in rest[:-1]) + "".join(f".*?{part}" for part in rest[-1:])
    return re.compile(rf"{head}{body}(?![^.\[])", re.DOTALL)


def field_matches(name: str, path: str) -> bool:
    """A name or glob stands for its field and all that lies below it. Case and outer spaces do not count."""
    name, path = name.strip().casefold(), path.strip().casefold().removeprefix("[].")
    name = name.removeprefix("[].")
    if not name.startswith("sheet "):
        path = _SHEET.sub("", path)
    return bool(_pattern(name).match(path))


class FieldSelection:
    def __init__(self, names: Sequence[str]) -> None:
        self._names = names
        self._unmatched = set(names)

    def selects(self, path: str) -> bool:
        matching = [name for name in self._names if field_matches(name, path)]
        self._unmatched.difference_update(matching)
        return bool(matching) or not self._names

    @property
    def unmatched(self) -> list[str]:
        """The names that no field has answered to so far."""
        return [name for name in self._names if name in self._unmatched]


class FieldRules:
    """The policy's `[fields]`. A name wins over a glob, and otherwise the longest wins."""

    def __init__(self, rules: Mapping[str, FieldRule]) -> None:
        self._rules = sorted(rules.items(), key=lambda item: ("*" in item[0], -len(item[0])))
        self.unused = set(rules)

    def __bool__(self) -> bool:
        return bool(self._rules)

    def rule_for(self, path: str, file: str, *, at_any_depth: bool = False) -> FieldRule:
        """A rule such as `visits.csv!id` holds in that file alone."""
        steps = path.split(".")
        paths = [".".join(steps[n:]) for n in range(len(steps))] if at_any_depth else [path]
        matching = [(name, rule) for name, rule in self._rules if _applies(name, paths, file)]
        self.unused.difference_update(name for name, _ in matching)
        return matching[0][1] if matching else NO_RULE


def _applies(name: str, paths: Sequence[str], file: str) -> bool:
    scoped = _FILE.fullmatch(name)
    if scoped and field_matches(scoped[1], re.split(r"[/\\]", file)[-1]):
        name = scoped[2]
    return any(field_matches(name, path) for path in paths)
