"""`--min-recall`, for `evaluate` and `canary`."""

import math
from collections.abc import Mapping, Sequence

from anonymizer.core.errors import AnonymizerError
from anonymizer.core.labels import canonical_label
from anonymizer.measure.shares import Share

OVERALL = "all"


def parse_minimums(options: Sequence[str]) -> dict[str, float]:
    """Each option is SHARE, or LABEL=SHARE."""
    minimums: dict[str, float] = {}
    for option in options:
        name, _, number = option.rpartition("=")
        try:
            share = float(number)
        except ValueError:
            share = math.nan
        if not 0 <= share <= 1:
            raise AnonymizerError("--min-recall takes a share from 0 to 1, such as 0.95 or PERSON=0.99")
        label = canonical_label(name) if name else OVERALL
        minimums[label] = max(share, minimums.get(label, 0))
    return minimums


def shortfalls(minimums: Mapping[str, float], overall: Share, by_label: Mapping[str, Share]) -> list[str]:
    """A label without a single mention is an error, since a gate on it could never fail."""
    messages = []
    for label, minimum in minimums.items():
        share = overall if label == OVERALL else by_label.get(label, Share())
        if not share.trials:
            measured = ", ".join(sorted(name for name, other in by_label.items() if other.trials))
            raise AnonymizerError(f"--min-recall: no {label} was measured; choose from {measured}")
        if share.hits / share.trials < minimum:
            what = "recall" if label == OVERALL else f"{label} recall"
            messages.append(
                f"{what} is {share.hits / share.trials:.4f} ({share.hits:,} of {share.trials:,}), below {minimum:g}"
            )
    return messages
