"""What counts as a word, and the form under which it is looked up.

A regular expression does the splitting: importing spaCy for it would cost more than the rest of the stage.
"""

import re
import unicodedata

# Combining accents, soft hyphens and zero-width characters sit inside words without ending them.
_INVISIBLE = "\u00ad\u200b-\u200d\u2060\ufeff"
_RUN = rf"[^\W_]+(?:[\u0300-\u036f{_INVISIBLE}]+[^\W_]*)*"
# "don't" and "1,250.75" are one word each; as pieces, a number would show its shape.
WORD = re.compile(rf"({_RUN}(?:(?:['\u2019]|(?<=\d)[.,:/-](?=\d)){_RUN})*)")
_MARKS = re.compile(rf"[\u0300-\u036f{_INVISIBLE}]")

PLAIN_WORD = re.compile(r"[a-z]+(?:'[a-z]+)?")
"""The form of every word in a vocabulary: ASCII, so that any encoding holds it, and never a number."""

# Number words are left out on purpose: keeping stop words must not let quantities through.
STOP_WORDS = frozenset(
    re.findall(
        r"\S+",
        """
        a about above after again against all also although am among an and another any are aren't as at be
        because been before being below between both but by can can't cannot could couldn't did didn't do
        does doesn't doing don't down during each either every few for from had hadn't has hasn't have
        haven't having he he's her here hers herself him himself his how however i i'd i'll i'm i've if in
        into is isn't it it's its itself just may me might more most much must my myself neither no nor not
        of off on only onto or other our ours ourselves out over own same shall she she's should shouldn't
        since so some such than that that's the their theirs them themselves then there there's these they
        they're this those though through to too toward under unless until up upon us very was wasn't we
        we'll we're we've were weren't what when where whether which while who whom whose why will with
        within without won't would wouldn't yet you you'll you're you've your yours yourself
        """,
    )
)


def split(text: str) -> tuple[list[str], list[str]]:
    """The words of a text, and the gaps around them: one more gap than there are words."""
    pieces = WORD.split(text)
    return pieces[1::2], pieces[::2]


def normalize(word: str) -> str:
    """Lower case, without accents, width variants or invisible characters."""
    if word.isascii():
        return word.lower()
    return _MARKS.sub("", unicodedata.normalize("NFKD", word).casefold()).replace("\u2019", "'")


def normalized_words(text: str) -> list[str]:
    """The words of a text as the vocabulary would see them."""
    return [normalize(word) for word in WORD.findall(text)]
