"""Makes English pronouns, titles and words of kinship neutral."""

import re
from dataclasses import replace

from anonymizer.core.documents import Handled, HandledSegment, Notice
from anonymizer.generalize.edits import between, edit, is_prose, with_edits
from anonymizer.replace.words import cased_like

_NOUNS = {
    "parent": "mother father mom mum dad mommy mummy daddy",
    "child": "son daughter boy girl",
    "sibling": "brother sister",
    "spouse": "husband wife",
    "partner": "boyfriend girlfriend fiancé fiancée fiance fiancee",
    "grandparent": "grandmother grandfather grandma grandpa granny grandad",
    "grandchild": "grandson granddaughter",
    "stepparent": "stepmother stepfather",
    "stepchild": "stepson stepdaughter",
    "stepsibling": "stepbrother stepsister",
    "relative": "aunt uncle niece nephew",
    "surviving spouse": "widow widower",
    "person": "man woman gentleman lady male female",
}
_NEUTRAL = {
    spelling: new
    for noun, words in _NOUNS.items()
    for word in words.split()
    for spelling, new in ((word, noun), (f"{word}s", f"{noun}ren" if noun.endswith("child") else f"{noun}s"))
} | {
    **dict.fromkeys(("men", "women", "gentlemen", "ladies", "males", "females"), "people"),
    **dict.fromkeys(("himself", "herself"), "themself"),
    **dict.fromkeys(("sir", "madam", "ma'am"), "Mx"),
    **{"wives": "spouses", "he": "they", "she": "they", "him": "them", "hers": "theirs"},
    **{"his": "their", "her": "their"},
}
_VERBS = {"is": "are", "was": "were", "has": "have", "does": "do"}
_WORD = re.compile(
    rf"(?<![\w@/.-])(?:(?P<title>(?:Mrs?|Ms|Miss|Mister)\b(?=\.?\s+[^\sa-z]))"
    rf"|(?i:(?P<subject>s?he)(?:(?P<short>['’]s)|(?P<gap>\s+)(?P<verb>{'|'.join(_VERBS)})(?P<no>n['’]t)?)\b))"
    rf"|(?<![\w@])(?i:{'|'.join(_NEUTRAL)})(?![\w@]|-\d)"
)
# After "her" or "his", one of these shows that no noun follows.
_NO_NOUN = re.compile(
    r"(?i)\s*(?:$|[.,;:!?)]|(?:a|an|the|to|in|on|at|of|for|from|with|by|about|and|or|but|that|this|as|if|when|up|out"
    r"|again|into|is|was|some|any|not|because|yesterday|today|tomorrow)\b(?!-))"
)
_ANATOMY = re.compile(r"bundle of His|His[ -](?:bundle|Purkinje)")
_PERFECT = re.compile(r"\s+(?:been|had|got)\b")
_NOT_ENGLISH = Notice("neutral_gender knows English only, so text in other languages still shows gender")


def _neutral(match: re.Match[str], text: str) -> str:
    word = match[0].lower()
    if match["title"]:
        return "Mx"
    if match["subject"]:
        if match["short"]:
            ending = match["short"][0] + ("ve" if _PERFECT.match(text, match.end()) else "re")
        else:
            ending = match["gap"] + _VERBS[match["verb"].lower()] + (match["no"] or "")
        return cased_like(match["subject"], "They") + (ending.upper() if match[0].isupper() else ending)
    if word in ("her", "his") and _NO_NOUN.match(text, match.end()):
        return cased_like(match[0], "Them" if word == "her" else "Theirs")
    return cased_like(match[0], _NEUTRAL.get(word, "person").capitalize())


def neutralized(result: HandledSegment) -> HandledSegment:
    text, added = result.text, []
    kept = {n for term in _ANATOMY.finditer(text) for n in range(*term.span())}
    for start, end in between(text, result.edits):
        # A title looks ahead to the name, which lies past the end of its stretch.
        for match in _WORD.finditer(text, start, end + 1):
            around = text[max(0, match.start() - 20) : match.end() + 20]
            is_abbreviation = match[0] in ("HE", "HIS", "HER", "MEN", "MOM", "DAD") and not around.isupper()
            if match.end() > end or match.start() in kept or is_abbreviation:
                continue
            if result.language_at(match.start()) == "en":
                added.append(edit(*match.span(), _neutral(match, text), "GENDER"))
    return with_edits(result, added)


def neutralize(handled: Handled) -> Handled:
    results = {s: neutralized(result) if is_prose(s) else result for s, result in handled.results.items()}
    notices = (_NOT_ENGLISH,) if handled.languages.keys() - {"en"} else ()
    return replace(handled, results=results, notices=handled.notices + notices)
