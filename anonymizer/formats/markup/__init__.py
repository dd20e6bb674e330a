"""Web pages and XML."""

from anonymizer.formats.common.description import Format
from anonymizer.formats.common.openings import PAGE

_FRAGMENT = r"\s*+<(?:head|body|meta|div|p|table|h[1-6]|ul|span)[\s>]"
_XML = r"(?s)\s*+(?:<\?xml\s|<[\w:.-]++\s[^<>]*xmlns|<(\w[\w:.-]*+)[^<>]*+>\s*+<[\w!].*</)"

FORMATS = [
    Format(
        "html", "markup.html_file", (".html", ".htm"), looks_like=f"{PAGE}|{_FRAGMENT}", saved_as_text=True
    ),
    Format("xml", "markup.xml_file", (".xml", ".xhtml", ".svg", ".rss"), looks_like=_XML, saved_as_text=True),
]
