"""Text inside text, in any format, and RTF, which is a file and a layer alike."""

from anonymizer.formats.common.description import Format

FORMATS = [Format("rtf", "layers.rtf_file", (".rtf",), signature=rb"(?:\xef\xbb\xbf)?\s*\{\\rtf")]
