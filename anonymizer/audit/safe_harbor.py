"""The 18 kinds of identifier in 45 CFR 164.514(b)(2)(i), beside the labels that stand for them."""

from collections import Counter
from typing import Any, NamedTuple

from anonymizer.audit.markup import grid, section


class _Kind(NamedTuple):
    name: str
    labels: tuple[str, ...] = ()
    note: str = ""


_AMONG_CODES = "more may be under R"
_KINDS = {
    "A": _Kind("Names", ("PERSON",)),
    "B": _Kind("Places smaller than a state", ("ADDRESS", "LOCATION")),
    "C": _Kind("Dates, and ages over 89", ("DATE_TIME", "AGE")),
    "D": _Kind("Telephone numbers", ("PHONE_NUMBER",)),
    "E": _Kind("Fax numbers"),
    "F": _Kind("Email addresses", ("EMAIL_ADDRESS",)),
    "G": _Kind("Social Security numbers", ("US_SSN",)),
    "H": _Kind("Medical record numbers", ("MEDICAL_RECORD",), _AMONG_CODES),
    "I": _Kind("Health plan beneficiary numbers", ("UK_NHS", "AU_MEDICARE"), _AMONG_CODES),
    "J": _Kind("Account numbers", ("CREDIT_CARD", "IBAN_CODE", "CRYPTO"), _AMONG_CODES),
    "K": _Kind("Certificate and licence numbers", ("MEDICAL_LICENSE", "US_NPI"), _AMONG_CODES),
    "L": _Kind("Vehicle identifiers"),
    "M": _Kind("Device identifiers and serial numbers", ("MAC_ADDRESS",), _AMONG_CODES),
    "N": _Kind("URLs", ("URL",)),
    "O": _Kind("IP addresses", ("IP_ADDRESS",)),
    "P": _Kind("Biometric identifiers"),
    "Q": _Kind("Full-face photographs and comparable images"),
    "R": _Kind("Any other unique number, characteristic or code", ("ID",), "characteristics are not handled"),
}
_COUNTED_WITH = {"E": "D", "L": "R"}


def safe_harbor(report: dict[str, Any], counts: Counter[str]) -> str:
    policy = report["policy"]
    if not policy.get("safe_harbor", policy["name"] == "hipaa"):
        return ""
    named = {label for kind in _KINDS.values() for label in kind.labels} - {"ID"}
    others = sum(count for label, count in counts.items() if label not in named)
    rows = []
    for letter, kind in _KINDS.items():
        shared = _COUNTED_WITH.get(letter)
        labels = _KINDS[shared].labels if shared else kind.labels
        count = others if "ID" in labels else sum(counts[label] for label in labels)
        kept = [label for label in labels if policy["actions"].get(label) == "keep"]
        if kept or not labels:
            result = "not handled" + f": the policy keeps {', '.join(kept)}" * bool(kept)
        elif shared:
            result = f"among the {count:,} under {shared}"
        else:
            result = f"{count:,}" + f"; {kind.note}" * bool(kind.note)
        rows.append((f"{letter}. {kind.name}", result))
    return section(
        "The 18 kinds of Safe Harbor",
        "<p>After 45 CFR 164.514(b)(2). A count of 0 says that none was found, and not that there is none.</p>",
        grid(("Kind", "Mentions replaced"), rows),
    )
