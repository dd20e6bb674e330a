"""The settings of a run. The names of the fields are the keys of a policy file."""

import difflib
import re
from collections.abc import Collection
from dataclasses import InitVar, dataclass, field
from pathlib import Path
from typing import Any

from anonymizer.core.encoding import codec_name
from anonymizer.core.errors import AnonymizerError
from anonymizer.core.labels import KEPT_BY_DEFAULT, LABEL_NAME, canonical_label
from anonymizer.policy.actions import ACTIONS, MODES, action_named
from anonymizer.policy.holds import HOLDS
from anonymizer.policy.noise import NoiseSettings

SCHEMES = (1,)
_MOST_JOBS = 256
_FAKE_AND_PROVIDER = 'fake and provider go together, as in { action = "fake", provider = "job" }'
_CONSTANT_OPERATORS = ("replace", "redact")


def suggestion(given: str, choices: Collection[str]) -> str:
    by_lower = {choice.lower(): choice for choice in choices}
    if close := difflib.get_close_matches(given.lower(), by_lower, n=1):
        return f"did you mean {by_lower[close[0]]}?"
    return f"choose from {', '.join(sorted(choices))}"


def check_choice(what: str, given: str | None, choices: Collection[str]) -> None:
    if given is not None and given not in choices:
        raise AnonymizerError(f"unknown {what}; {suggestion(given, choices)}")


def _check_share(what: str, value: float | None) -> None:
    if value is not None and not 0 < value <= 1:
        raise AnonymizerError(f"{what} must be above 0 and at most 1")


def _language_code(given: str) -> str | None:
    """People also write DE, de-AT and pt_BR."""
    if given.lower() == "auto":
        return None
    if not (code := re.fullmatch(r"([a-z]{2,3})(?:[-_][a-z\d]{2,4})?", given.lower())):
        raise AnonymizerError("--language takes a code such as en, de, es, fr, it, nl or pt, or auto")
    return code[1]


def _check_label(label: str | None) -> None:
    if label is not None and not LABEL_NAME.fullmatch(label):
        raise AnonymizerError("a label is written in capitals, digits and underscores, such as BADGE_NUMBER")


def check_holds(holds: str | None) -> None:
    if holds is not None and not LABEL_NAME.fullmatch(holds):
        check_choice("word for what a column holds", holds, HOLDS)


def _join_provider(rule: "LabelRule | FieldRule", provider: str | None) -> None:
    """An action travels as one string, such as fake:job."""
    if provider is not None:
        if rule.action != "fake":
            raise AnonymizerError(_FAKE_AND_PROVIDER)
        object.__setattr__(rule, "action", f"fake:{provider}")


@dataclass(frozen=True)
class LabelRule:
    """`action` may also be "hide", which stands for the mode of the run."""

    action: str | None = None
    threshold: float | None = None
    provider: InitVar[str | None] = None

    def __post_init__(self, provider: str | None) -> None:
        _join_provider(self, provider)
        _check_share("threshold", self.threshold)


@dataclass(frozen=True)
class FieldRule:
    action: str | None = None
    label: str | None = None
    provider: InitVar[str | None] = None
    holds: str | None = None  # As a label, it leaves placeholders be, where `label` takes every cell.

    def __post_init__(self, provider: str | None) -> None:
        _join_provider(self, provider)
        _check_label(self.label)
        check_holds(self.holds)


@dataclass(frozen=True)
class OperatorRule:
    """An action of the policy's own. `use` is Presidio's operator or the user's; by default, the action's name."""

    use: str | None = None
    params: dict[str, Any] = field(default_factory=dict, repr=False)


@dataclass(frozen=True)
class CustomPattern:
    """If the expression has a group named `value`, only that group is hidden."""

    name: str
    label: str
    regex: str = field(repr=False)
    score: float = 0.9

    def __post_init__(self) -> None:
        _check_label(self.label)
        _check_share("score", self.score)


@dataclass(frozen=True, repr=False)
class Policy:
    name: str = "default"
    source: Path | None = field(default=None, compare=False)  # The policy file. It is no key of one.

    models: tuple[str, ...] = ("default",)
    threshold: float | None = None  # None leaves it to each model.
    known: tuple[Path, ...] = ()
    allow: tuple[Path, ...] = ()
    known_values: tuple[str, ...] = ()
    allow_values: tuple[str, ...] = ()
    patterns: tuple[CustomPattern, ...] = ()
    recognizers: tuple[Path, ...] = ()
    keep_timestamps: bool = False

    mode: str = "tag"
    labels: dict[str, LabelRule] = field(default_factory=dict)
    forbid_derived_values: bool = False
    operators: dict[str, OperatorRule] = field(default_factory=dict)
    locale: str = "en_US"
    scheme: int = 1  # How fakes are made. A released scheme never changes, and neither does this default.
    scope: str = (
        "key"  # How far one value keeps one fake: wherever the key is used, or a subject or document.
    )
    whole_weeks: bool = True
    date_order: str | None = None
    reference_year: int | None = None  # Ages are reckoned in this year; by default, the present one.
    vault: Path | None = None
    noise: NoiseSettings | None = None

    format: str | None = None
    encoding: str | None = None  # None leaves it to each file's mark or declaration, or else to inference.
    only_fields: tuple[str, ...] = ()
    subject_field: str | tuple[str, ...] | None = None
    subject_pattern: str | None = None  # Its first group, in a file's path, is the subject of that file.
    on_error: str = "fail"
    fields: dict[str, FieldRule] = field(default_factory=dict)
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    jobs: int | None = None  # None uses every core.
    line_buffered: bool = False
    schemas: tuple[Path, ...] = ()
    dry_run: bool = False
    write_policy: Path | None = None
    quiet: bool = False
    by_subject: bool = False
    subjects: Path | None = None
    crosswalk: Path | None = None
    drop_subjects: Path | None = None
    dates_without_subject: str = "shift"
    index: Path | None = None
    keep_person: Path | None = None
    keep_postcodes: bool = False
    language: str | None = None  # None chooses it for each stretch of text.
    surrogate_threshold: float | None = None  # A finding that scores less gets a tag and no surrogate.
    only_labels: tuple[str, ...] = ()  # Every other label is kept.
    git: bool = False
    git_diff: str | None = None
    inline_allow: bool = False
    stream: bool = False
    decisions: Path | None = None
    # For the report.
    title: str | None = None
    purpose: str | None = None
    recipient: str | None = None
    quasi: tuple[str, ...] = ()
    min_k: int | None = None
    sensitive: str | None = None
    min_l: int | None = None
    max_t: float | None = None
    hierarchies: dict[str, Path] = field(default_factory=dict)
    one_level: tuple[str, ...] = ()
    rare: int | None = None
    word_list: Path | None = None
    neutral_gender: bool = False
    # False judges each column by its name, so that no record bears on another. It is no key of a file.
    sample_columns: bool = True

    def __post_init__(self) -> None:
        named = (label.strip() for labels in self.only_labels for label in labels.split(","))
        object.__setattr__(self, "only_labels", tuple(map(canonical_label, named)))
        if self.language is not None:
            object.__setattr__(self, "language", _language_code(self.language))
        if len(self.subject_fields) < 2:
            object.__setattr__(self, "subject_field", next(iter(self.subject_fields), None))
        check_choice("dates_without_subject", self.dates_without_subject, ("shift", "tag", "error"))
        _check_share("surrogate_threshold", self.surrogate_threshold)
        check_choice("mode", self.mode, MODES)
        _check_share("threshold", self.threshold)
        check_choice("--on-error", self.on_error, ("fail", "skip"))
        if "none" in self.models and len(self.models) > 1:
            raise AnonymizerError("--model none cannot be combined with another model; drop one of them")
        if self.encoding is not None and codec_name(self.encoding) is None:
            raise AnonymizerError("unknown --encoding; give a name such as utf-8, windows-1250 or shift-jis")
        check_choice("scope", self.scope, ("key", "subject", "document"))
        check_choice("date_order", self.date_order, ("day-first", "month-first"))
        if self.scheme not in SCHEMES:
            raise AnonymizerError(f"this release knows schemes up to {max(SCHEMES)}; upgrade anonymizer")
        if self.reference_year is not None and not 1900 <= self.reference_year <= 2200:
            raise AnonymizerError("reference_year must lie between 1900 and 2200")
        if self.jobs is not None and not 1 <= self.jobs <= _MOST_JOBS:
            raise AnonymizerError(f"--jobs must lie between 1 and {_MOST_JOBS}")
        self._check_actions()
        self._check_generalizing()
        if self.forbid_derived_values:
            self._check_nothing_derived()

    def _check_generalizing(self) -> None:
        if self.rare is not None and self.rare < 2:
            raise AnonymizerError("no word has fewer users than a --rare below 2; give 2 or more")
        if self.word_list and not self.rare:
            raise AnonymizerError("--word-list is for --rare; add that, such as --rare 10")
        if (self.hierarchies or self.one_level) and not self.quasi:
            raise AnonymizerError("--hierarchy and --one-level are for the columns of --quasi; add that")
        if self.noise and (self.quasi or self.rare or self.neutral_gender):
            raise AnonymizerError(
                "the words that --quasi, --rare and neutral_gender write would escape --noise; use two runs"
            )

    def _check_actions(self) -> None:
        if "fake" in self.actions and "fake" not in self.operators:
            raise AnonymizerError(_FAKE_AND_PROVIDER)
        for name in self.operators.keys() - {"fake"}:  # Policies could take that name before the action did.
            if name in (*ACTIONS, "hide", "drop", "noise") or not re.fullmatch(r"[a-z][a-z0-9_]{0,39}", name):
                raise AnonymizerError(
                    "an operator needs a lower-case name that no built-in action has; rename it"
                )
        names = (*ACTIONS, *self.operators, *(name for name in self.actions if name.startswith("fake:")))
        for label, rule in self.labels.items():
            check_choice(f"action for the label {label!a}", rule.action, (*names, "hide"))
        for own in self.fields.values():
            check_choice("action under [fields]", own.action, (*names, "drop"))

    def _check_nothing_derived(self) -> None:
        constant = {
            name for name, rule in self.operators.items() if (rule.use or name) in _CONSTANT_OPERATORS
        }
        taken = map(action_named, self.actions - constant - {"drop"})
        rule = f"the policy {self.name} forbids shifted dates and codes derived from a value"
        if refused := sorted(action.name for action in taken if action.derived):
            raise AnonymizerError(f"{rule}, so {refused[0]} is refused; use tag, mask or redact")
        if self.vault:
            raise AnonymizerError(f"{rule}, as a vault's tags are; drop --vault")

    def __repr__(self) -> str:
        return f"Policy(mode={self.mode!r})"

    @property
    def actions(self) -> set[str]:
        """Every action that this policy can take."""
        rules: list[LabelRule | FieldRule] = [*self.labels.values(), *self.fields.values()]
        return {self.mode} | {rule.action for rule in rules if rule.action and rule.action != "hide"}

    @property
    def subject_fields(self) -> tuple[str, ...]:
        given = self.subject_field
        return (given,) if isinstance(given, str) and given else tuple(given or ())

    @property
    def works_by_subject(self) -> bool:
        return self.by_subject or any((self.subjects, self.crosswalk, self.drop_subjects))

    @property
    def files(self) -> list[Path]:
        """The files that a pipeline reads as it is built."""
        vectors = [Path(self.noise.vectors)] if self.noise and self.noise.vectors else []
        lists = filter(None, (self.subjects, self.drop_subjects, self.keep_person, self.decisions))
        return [
            *self.known,
            *self.allow,
            *self.recognizers,
            *self.schemas,
            *filter(Path.exists, vectors),
            *lists,
            *self.hierarchies.values(),
        ]

    @property
    def needs_key(self) -> bool:
        return self.vault is not None or any(action_named(name).keyed for name in self.actions)

    def action_for(self, label: str) -> str:
        rule = self.labels.get(label)
        if self.only_labels and label not in self.only_labels:
            return "keep"
        if rule is None or rule.action is None:
            return "keep" if label in KEPT_BY_DEFAULT and not self.only_labels else self.mode
        return self.mode if rule.action == "hide" else rule.action

    def threshold_for(self, label: str) -> float | None:
        rule = self.labels.get(label)
        return self.threshold if rule is None or rule.threshold is None else rule.threshold
