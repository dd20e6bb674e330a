"""What to look for and what to do with it."""

from anonymizer.policy.actions import MODES
from anonymizer.policy.load import PRESETS, load_policy
from anonymizer.policy.settings import CustomPattern, FieldRule, LabelRule, Policy

__all__ = ["MODES", "PRESETS", "CustomPattern", "FieldRule", "LabelRule", "Policy", "load_policy"]
