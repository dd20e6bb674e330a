"""Finding identifiers in text. Detectors know nothing of files."""

from anonymizer.core.offline import disable_network_defaults

# Here and not in the top package, which spaCy imports in every program, through our entry point.
disable_network_defaults()
