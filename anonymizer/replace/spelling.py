"""How languages spell the parts of a date."""

from anonymizer.language.calendars import CALENDARS
from anonymizer.replace.words import plain, word_set

NAMES = {
    (language, style): names.split()
    for language, lists in CALENDARS.items()
    for style, names in zip(("month", "short month", "weekday"), lists, strict=True)
}
NAMES["en", "short weekday"] = "Mon Tue Wed Thu Fri Sat Sun".split()
_UNITS = "first second third fourth fifth sixth seventh eighth ninth".split()
NAMES["en", "day"] = [
    *_UNITS,
    *"tenth eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth".split(),
    "twentieth",
    *(f"twenty-{unit}" for unit in _UNITS),
    "thirtieth",
    "thirty-first",
]
FILLERS = word_set("of the day on at de del el ano le am den il em op di van vom dia")


def _readings() -> dict[str, list[tuple[str, str, int]]]:
    readings = {
        "setiembre": [("es", "month", 9)],
        "maerz": [("de", "month", 3)],
        "janner": [("de", "month", 1)],
        "feber": [("de", "month", 2)],
        "mrz": [("de", "short month", 3)],
        "juill": [("fr", "short month", 7)],
        "sett": [("it", "short month", 9)],
        "tues": [("en", "short weekday", 2)],
        "thur": [("en", "short weekday", 4)],
        "thurs": [("en", "short weekday", 4)],
        "sept": [(language, "short month", 9) for language in ("en", "es", "de", "nl")],
    }
    for (language, style), names in NAMES.items():
        for number, name in enumerate(names, 1):
            readings.setdefault(plain(name), []).append((language, style, number))
    readings["fev"].append(("fr", "short month", 2))
    return readings


# What each plain word can mean: language, style and number.
READINGS = _readings()


def ordinal_suffix(number: int) -> str:
    return "th" if 11 <= number % 100 <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
