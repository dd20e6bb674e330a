"""Makes English pronouns, titles and words of kinship neutral."""

import re
from dataclasses import replace

from anonymizer.core.documents import Handled, HandledSegment, Notice
from anonymizer.generalize.edits import between, edit, is_prose, with_edits
from anonymizer.replace.words import cased_like

_NOUNS = {
    "parent": "mother father mom mum dad mommy mummy daddy mama papa",
    "child": "son daughter boy girl",
    "sibling": "brother sister",
    "spouse": "husband wife hubby",
    "partner": "boyfriend girlfriend fiancé fiancée fiance fiancee",
    "grandparent": "grandmother grandfather grandma grandpa granny grandad granddad",
    "grandchild": "grandson granddaughter",
    "stepparent": "stepmother stepfather stepmom stepmum stepdad",
    "stepchild": "stepson stepdaughter",
    "stepsibling": "stepbrother stepsister",
    "godparent": "godmother godfather",
    "godchild": "godson goddaughter",
    "relative": "aunt auntie uncle niece nephew",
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
_IRREGULAR = {
    **{"is": "are", "was": "were", "has": "have", "does": "do", "goes": "go", "undergoes": "undergo"},
    **{"dies": "die", "lies": "lie", "ties": "tie", "aches": "ache"},
}
_NO_VERB = r"always|sometimes|perhaps|besides|\w*wards|as|his|hers|\w*[su]s"
_ADVERB = r"also|never|still|now|then|just|often|always|sometimes|already|\w{2,}ly"
_WORD = re.compile(
    rf"(?<![\w@/.-])(?:(?P<title>(?i:mrs?|ms|miss|mister)\b(?=\.?\s+\S))"
    rf"|(?i:(?P<subject>s?he)(?:(?P<short>['’]s)|(?P<gap>\s+(?:(?:{_ADVERB})\s+)?)"
    rf"(?!(?:{_NO_VERB})\b)(?P<verb>[a-z]+s)(?P<no>n['’]t)?)\b))"
    rf"|(?<![\w@])(?i:{'|'.join(_NEUTRAL)})(?![\w@]|-\d)"
    r"|(?<![^\W\d])(?P<letter>[MFmf])(?![\w/.-]\w|\w)"
)
# What makes M or F a sex: "Sex: F", "67 y/o M", or "52F" at the start of a line or after "a".
_BEFORE_A_SEX = re.compile(r"(?i)(?:\b(?:sex|gender)\s*[:=]?|\d ?(?:yo|y/o|y\.o\.)|[ -]old)\s*\Z")
_BEFORE_A_CAPITAL_SEX = re.compile(r"(?:\A|\n|\b[Aa]n? )[1-8]?\d\Z")
# After "her" or "his", one of these shows that no noun follows.
_NO_NOUN = re.compile(
    r"(?i)\s*(?:$|[.,;:!?)]|(?:a|an|the|to|in|on|at|of|for|from|with|by|about|and|or|but|that|this|as|if|when|up|out"
    r"|again|into|is|was|some|any|not|because|yesterday|today|tomorrow)\b(?!-))"
)
_ANATOMY = re.compile(r"bundle of His|His[ -](?:bundle|Purkinje)")
_PERFECT = re.compile(r"\s+(?:been|had|got)\b")
_NOT_ENGLISH = Notice("neutral_gender knows English only, so text in other languages still shows gender")
_NEUTRALIZED = Notice("words of gender that were made neutral", counted=True)
_FAKE_NAMES = Notice("a fake first name keeps the gender of the real one; give PERSON the action tag")


def _plural(verb: str) -> str:
    return _IRREGULAR.get(verb) or re.sub(r"(?:(?<=ch|sh|ss|zz)e|(?<=x)e)?s$", "", re.sub("ies$", "ys", verb))


def _shows_gender(match: re.Match[str], text: str, *, is_before_a_name: bool) -> bool:
    word, before = match[0], text[max(0, match.start() - 20) : match.start()]
    if match["letter"]:
        return bool(_BEFORE_A_SEX.search(before) or (word.isupper() and _BEFORE_A_CAPITAL_SEX.search(before)))
    if match["title"]:
        following = text[match.end() : match.end() + 20].lstrip(". \t\r\n")
        return is_before_a_name or (word.istitle() and not following[:1].islower())
    around = before + text[match.start() : match.end() + 20]
    return word not in ("HE", "HIS", "HER", "MEN", "MOM", "DAD") or around.isupper()


def _neutral(match: re.Match[str], text: str) -> str:
    word = match[0].lower()
    if match["title"] or match["letter"]:
        return cased_like(match[0], "Mx" if match["title"] else "X")
    if match["subject"]:
        if match["short"]:
            ending = match["short"][0] + ("ve" if _PERFECT.match(text, match.end()) else "re")
        else:
            ending = match["gap"] + _plural(match["verb"].lower()) + (match["no"] or "")
        return cased_like(match["subject"], "They") + (ending.upper() if match[0].isupper() else ending)
    if word in ("her", "his") and _NO_NOUN.match(text, match.end()):
        return cased_like(match[0], "Them" if word == "her" else "Theirs")
    return cased_like(match[0], _NEUTRAL.get(word, "person").capitalize())


def neutralized(result: HandledSegment) -> HandledSegment:
    text, added = result.text, []
    kept = {n for term in _ANATOMY.finditer(text) for n in range(*term.span())}
    names = {own.start for own in result.edits if own.finding and own.finding.label == "PERSON"}
    for start, end in between(text, result.edits):
        # A title looks ahead to the name, which lies past the end of its stretch.
        for match in _WORD.finditer(text, start, end + 1):
            if match.end() > end or match.start() in kept or result.language_at(match.start()) != "en":
                continue
            if _shows_gender(match, text, is_before_a_name=end in names and end - match.end() <= 2):
                added.append(edit(*match.span(), _neutral(match, text), "GENDER"))
    return with_edits(result, added)


def neutralize(handled: Handled) -> Handled:
    results = {s: neutralized(result) if is_prose(s) else result for s, result in handled.results.items()}
    notices = [_NOT_ENGLISH] if handled.languages.keys() - {"en"} else []
    notices += [_NEUTRALIZED] * sum(
        len(own.edits) - len(handled.results[s].edits) for s, own in results.items()
    )
    fakes = (own.finding for result in handled for own in result.edits if own.action == "surrogate")
    if any(finding and finding.label == "PERSON" for finding in fakes):
        notices.append(_FAKE_NAMES)
    return replace(handled, results=results, notices=handled.notices + tuple(notices))
