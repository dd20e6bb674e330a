"""The table of actions. No column has a default, so a new action has to answer every question."""

from typing import Literal, NamedTuple


class Action(NamedTuple):
    name: str
    function: str  # The method of `Mention` in replace/replacer.py, which lies above this package.
    keyed: bool
    # Safe Harbor bars any code that is derived from the value it stands for, any part of a number, and months.
    derived: bool
    reversible: Literal["vault", "key", False]  # What `restore` needs to undo it, even inside new text.
    looks: Literal["tag", "text", "date", "opaque"]  # "date" is text in which real dates stay readable.
    wording: str  # For the report.


ACTIONS = {
    action.name: action
    for action in (
        Action("tag", "tag", False, False, "vault", "tag", "replaced by a tag"),
        Action("surrogate", "surrogate", True, True, "vault", "date", "replaced by a realistic fake"),
        Action("mask", "mask", False, False, False, "opaque", "masked"),
        Action("redact", "redact", False, False, False, "opaque", "removed"),
        Action("hash", "hash", True, True, "vault", "tag", "replaced by a keyed code"),
        Action("encrypt", "encrypt", True, True, "key", "opaque", "encrypted"),
        Action("keep", "tag", False, False, False, "text", "left in the text"),
        Action("last4", "last_four", False, True, False, "text", "cut to the last four digits"),
        Action("year", "cut_date", False, False, False, "date", "cut to the year"),
        Action("month", "cut_date", False, True, False, "date", "cut to the month"),
        Action("age_band", "age_band", False, False, False, "text", "widened to a band"),
        Action("zip3", "zip3", False, False, False, "text", "cut to three digits"),
        Action("fake", "fake", True, True, "vault", "text", "replaced by a fake from Faker"),
    )
}
# These are not chosen by name. No operator can have a hyphen, so they take no name from a policy.
LINK = Action("linking-code", "link", True, True, "vault", "text", "replaced by a keyed code")
STUDY_ID = Action("study-id", "study_id", False, False, "vault", "text", "replaced by a study id")
GENERALIZE = Action("broader-term", "tag", False, False, False, "text", "made less exact")
_UNCHOSEN = {action.name: action for action in (LINK, STUDY_ID, GENERALIZE)}
MODES = ("tag", "surrogate", "mask", "redact", "hash", "encrypt")


def action_named(name: str) -> Action:
    """`fake:job` is the action `fake`. A bare `fake`, like any other name, is an operator and counts as derived."""
    built_in = name != "fake" and (ACTIONS.get(name.partition(":")[0]) or _UNCHOSEN.get(name))
    return built_in or Action(name, "operate", False, True, False, "text", name)
