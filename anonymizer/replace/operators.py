"""Presidio's operators and users' own, as actions that a policy names."""

from collections.abc import Callable, Mapping
from importlib import import_module, metadata
from typing import Any

from anonymizer.core.errors import AnonymizerError, InputError
from anonymizer.policy.settings import OperatorRule, suggestion

ENTRY_POINTS = "anonymizer.operators"
# Presidio's hash and encrypt differ on every run and are not keyed or authenticated as ours are.
PRESIDIO_OPERATORS = ("mask", "redact", "replace", "keep")

Operate = Callable[[str, str], str]


def _find(name: str, use: str, own: Mapping[str, Any]) -> Any:
    if use in PRESIDIO_OPERATORS:
        return getattr(import_module("presidio_anonymizer.operators"), use.title())
    if use in own:
        return own[use]
    installed = metadata.entry_points(group=ENTRY_POINTS)
    if use not in installed.names:
        choices = [*PRESIDIO_OPERATORS, *own, *installed.names]
        raise AnonymizerError(
            f"policy: operators.{name} uses an unknown operator; {suggestion(use, choices)}"
        )
    return installed[use].load()


def load_operator(name: str, rule: OperatorRule, own: Mapping[str, Any]) -> Operate:
    """An operator is a Presidio `Operator`, its class, or a function from text to text."""
    operator = _find(name, rule.use or name, own)
    try:
        operator = operator() if isinstance(operator, type) else operator
        if hasattr(operator, "validate"):
            operator.validate(dict(rule.params))
    except Exception as error:
        # It has seen no document yet, so its message cannot quote one.
        reason = " ".join(str(error).split())
        raise AnonymizerError(f"policy: operators.{name}: {reason}; mend its params") from None

    def operate(label: str, value: str) -> str:
        try:
            if hasattr(operator, "operate"):
                result = operator.operate(value, {**rule.params, "entity_type": label})
            else:
                result = operator(value, **rule.params)
        except Exception as error:
            raise InputError(f"the operator {name} failed ({type(error).__name__}); mend it") from None
        if not isinstance(result, str):
            raise InputError(f"the operator {name} did not return text; mend it")
        return result

    return operate
