"""Tags as a language model may spell them: escaped for Markdown, a link, HTML or JSON."""

import html
import re
from urllib.parse import quote


def _spellings(sign: str, names: str) -> str:
    code = ord(sign)
    return (
        rf"(?:\\{{0,4}}{re.escape(sign)}|(?i:%(?:25)?{code:x}|&(?:amp;)?(?:#0?{code}|#x{code:x}|{names});"
        rf"|\\{{1,4}}u00{code:x}))"
    )


_OPENING, _CLOSING = _spellings("[", "lbrack|lsqb"), _spellings("]", "rbrack|rsqb")
_UNDERSCORE = _spellings("_", "lowbar|underbar")
_CODE = r"[a-z][a-z2-7]{9}(?:[a-z2-7]{6})?"
TAG = re.compile(
    rf"(?P<opening>{_OPENING})(?P<name>[A-Z](?:[A-Z0-9]|{_UNDERSCORE}){{0,39}}{_UNDERSCORE}"
    rf"(?:\d{{1,7}}|{_CODE})){_CLOSING}"
)
# The end of a text that more text could make a tag or an encrypted value, in any of those spellings.
UNFINISHED = re.compile(
    rf"(?:{_OPENING}(?:[A-Z][\w\\%&#;]*+)?|\\{{1,4}}(?:u[\da-fA-F]{{0,3}})?|%[\da-fA-F]{{0,3}}|&[\w#;]{{0,10}})\Z"
)


def plain_tag(tag: re.Match[str]) -> str:
    return f"[{re.sub(_UNDERSCORE, '_', tag['name'])}]"


def spelt_like(tag: re.Match[str], original: str) -> str:
    """In a link or a page, the original needs the escaping that its tag was given."""
    opening = tag["opening"]
    if opening.startswith("%"):
        quoted = quote(original, safe="", errors="replace")
        return quote(quoted) if opening.startswith("%25") else quoted
    return html.escape(original, quote=False) if opening.startswith("&") else original
