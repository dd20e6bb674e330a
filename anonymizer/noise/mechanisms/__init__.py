"""The mechanisms, by the name that `--noise` takes."""

from anonymizer.noise.mechanisms.additive import Laplace, Mahalanobis, Vickrey
from anonymizer.noise.mechanisms.base import Mechanism
from anonymizer.noise.mechanisms.binary import BinaryCodes
from anonymizer.noise.mechanisms.exponential import Exponential, SanTextPlus, TruncatedExponential
from anonymizer.noise.mechanisms.hyperbolic import Hyperbolic
from anonymizer.noise.mechanisms.syntf import SynTF
from anonymizer.noise.vector_files import vocabulary_for
from anonymizer.noise.vocabulary import Vocabulary
from anonymizer.policy.noise import NoiseSettings

__all__ = ["Mechanism", "build_mechanism"]

_BY_NAME: dict[str, type[Mechanism]] = {
    "tem": TruncatedExponential,
    "exponential": Exponential,
    "santext-plus": SanTextPlus,
    "laplace": Laplace,
    "mahalanobis": Mahalanobis,
    "vickrey": Vickrey,
    "binary": BinaryCodes,
    "hyperbolic": Hyperbolic,
    # The two document-level mechanisms draw single words too; the stage fills and sorts their bags.
    "bag": Laplace,
    "syntf": SynTF,
}


def build_mechanism(settings: NoiseSettings, vocabulary: Vocabulary | None = None) -> Mechanism:
    """The sampler that the settings name, over their vocabulary unless another is given."""
    return _BY_NAME[settings.mechanism](settings, vocabulary or vocabulary_for(settings))
