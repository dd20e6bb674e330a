"""What the user asked of the noise stage. Kept free of numpy so that `--help` stays fast."""

from dataclasses import dataclass, field, fields

from anonymizer.core.errors import AnonymizerError

WORD_MECHANISMS = (
    "tem",
    "exponential",
    "santext-plus",
    "laplace",
    "mahalanobis",
    "vickrey",
    "binary",
    "hyperbolic",
)
DOCUMENT_MECHANISMS = ("bag", "syntf")
MECHANISMS = WORD_MECHANISMS + DOCUMENT_MECHANISMS

# Outside this range the samplers' arithmetic overflows; long before either end the output stops changing.
LOWEST_EPSILON = 1e-9
HIGHEST_EPSILON = 1e12
DEFAULT_SYNTF_WORDS = 50

_USE_VECTORS = tuple(name for name in MECHANISMS if name != "hyperbolic")
_APPLIES_TO = {
    "vectors": _USE_VECTORS,
    "vocabulary_size": _USE_VECTORS,
    "keep_stop_words": WORD_MECHANISMS,
    "keep_case": WORD_MECHANISMS,
    "keep_punctuation": WORD_MECHANISMS,
    "bag_size": DOCUMENT_MECHANISMS,
    "covariance_weight": ("mahalanobis",),
    "runner_up_weight": ("vickrey",),
    "sensitive_share": ("santext-plus",),
    "redraw_probability": ("santext-plus",),
}


@dataclass(frozen=True)
class NoiseSettings:
    """A mechanism and its parameters. The field names are the keys of a policy's `[noise]` table."""

    mechanism: str = "tem"
    # No epsilon suits every use. The default exists so that a missing one gets our error, not a TypeError.
    epsilon: float = float("nan")
    # A path can hold a name.
    vectors: str | None = field(default=None, repr=False)
    vocabulary_size: int = 50_000
    keep_stop_words: bool = False
    keep_case: bool = False
    keep_punctuation: bool = False
    dropout: float = 0.0
    bag_size: int | None = None
    covariance_weight: float = 0.5
    runner_up_weight: float = 0.5
    sensitive_share: float = 0.9
    redraw_probability: float = 0.3

    def __post_init__(self) -> None:
        if self.mechanism not in MECHANISMS:
            raise AnonymizerError(f"--noise: unknown mechanism; choose one of {', '.join(MECHANISMS)}")
        if not _within(self.epsilon, LOWEST_EPSILON, HIGHEST_EPSILON):
            raise AnonymizerError(
                f"--epsilon: noise needs a positive, finite number ({LOWEST_EPSILON:g} to "
                f"{HIGHEST_EPSILON:g}); choose one with `anonymizer calibrate --noise {self.mechanism}`"
            )
        self._check_values()
        self._refuse_options_without_effect()

    @property
    def document_level(self) -> bool:
        """Whether the output is a sorted bag of words in place of running text."""
        return self.mechanism in DOCUMENT_MECHANISMS

    @property
    def fixed_bag_size(self) -> int | None:
        """The number of words released for each text, or None where it follows the text's length."""
        if self.mechanism == "syntf":
            return self.bag_size or DEFAULT_SYNTF_WORDS
        return self.bag_size

    def _check_values(self) -> None:
        for name in ("keep_stop_words", "keep_case", "keep_punctuation"):
            _expect(isinstance(getattr(self, name), bool), name, "true or false")
        for name in ("covariance_weight", "runner_up_weight"):
            _expect(_within(getattr(self, name), 0, 1), name, "a number from 0 to 1")
        for name in ("sensitive_share", "redraw_probability"):
            value = getattr(self, name)
            _expect(_within(value, 0, 1) and value > 0, name, "a number above 0 and at most 1")
        _expect(_within(self.dropout, 0, 1) and self.dropout < 1, "dropout", "a number from 0 to below 1")
        _expect(
            self.vectors is None or (isinstance(self.vectors, str) and self.vectors != ""),
            "vectors",
            "a file, a pipeline's folder or spacy:NAME",
        )
        _expect(_whole(self.vocabulary_size, 2, 10**7), "vocabulary_size", "a whole number of 2 or more")
        _expect(
            self.bag_size is None or _whole(self.bag_size, 1, 100_000),
            "bag_size",
            "a whole number from 1 to 100000",
        )

    def _refuse_options_without_effect(self) -> None:
        changed = {option.name for option in fields(self) if getattr(self, option.name) != option.default}
        for name, mechanisms in _APPLIES_TO.items():
            if name in changed and self.mechanism not in mechanisms:
                raise AnonymizerError(
                    f"noise option {name}: has no effect on {self.mechanism}; "
                    f"remove it, or choose one of {', '.join(mechanisms)}"
                )
        if "vocabulary_size" in changed and self.vectors is None:
            raise AnonymizerError("noise option vocabulary_size: limits --vectors; add that, or remove it")


def _within(value: object, lowest: float, highest: float) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and lowest <= value <= highest


def _whole(value: object, lowest: int, highest: int) -> bool:
    return isinstance(value, int) and _within(value, lowest, highest)


def _expect(valid: bool, name: str, wanted: str) -> None:
    if not valid:
        raise AnonymizerError(f"noise option {name}: give {wanted}")
