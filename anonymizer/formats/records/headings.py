"""What a column's name says beyond identifiers: that it holds codes, a catalogue's names, keys or answers."""

import re
from functools import lru_cache

from anonymizer.detect.hints import meaning_of_field, tidy_field_name
from anonymizer.detect.ner.lexicon import load_lexicon
from anonymizer.policy.holds import AMOUNTS, ANSWERS, CATEGORIES, CODES, TERMS

_ANY = r"(?:.+ )?"
# Entries of a catalogue, which belong to nobody.
_THING = (
    r"(?:product|item|article|part|track|album|song|genre|film|movie|book|game|(?:sub ?)?category|type|kind|status"
    r"|brand|concept|vocabulary|code|unit|currency|language|country|colou?r|size|material|ingredient|drug|metric)"
)
# Their names and codes are terms, but their ids may number one patient's events.
_MEASURED = (
    r"(?:test|analyte|assay|panel|component|organism|antibiotic|vaccine|medication|med|substance|generic)"
)
_CLINICAL = (
    r"(?:diagnos[ie]s|diag|dgns|dx|condition|problem|procedure|proc|prcdr|px|allergen|allergy|reaction|observation|finding"
    r"|symptom|reason|cause|specialt?i?t?y|modality|body ?site|route|form|rx|lab|result|event|service)"
)
_SYSTEM = (
    r"(?:icd|cpt|hcpcs|loinc|snomed|sct|ndc|gsn|rx ?norm|rx ?cui|cui|atc|drg|cvx|med ?dra|opcs|ucum|taxonomy"
    r"|modifier|sku|upc|ean|gtin|isbn|asin|mcc|naics)"
)
_CODE = r"(?:code|cd)"
_KINDS = {
    CODES: rf"{_ANY}{_SYSTEM}(?: \d+)?(?: (?:cm|pcs|ct|o))?(?: (?:{_CODE}|id|number|num))?"
    rf"|(?:{_ANY}(?:{_THING}|{_MEASURED}|{_CLINICAL}|error|exit|response|revenue|billing|charge|source|class|race"
    rf"|ethnicity|gender|sex|department|dept|stock|disposition) )?{_CODE}|{_ANY}(?:code|coding) ?system"
    rf"|{_ANY}(?:unit|uom|unit of measure(?:ment)?|(?:ref(?:erence)?|normal|code) range|strength|route|drug|product)"
    r"|route (?:of )?admin\w*|(?:dose|form) unit .+"
    # Claims name a drug's code after its product, and trials a term of MedDRA after its level.
    rf"|prod(?:uct)? (?:(?:srvc|service) id|number|{_CODE})|[a-z]{{2}}(?:llt|pt|hlt|hlgt|soc) cd"
    rf"|{_ANY}{_MEASURED}(?: (?:name|label))?|drug name .+",
    TERMS: rf"{_ANY}{_THING} (?:name|title|label)",
    CATEGORIES: rf"{_ANY}(?:{_THING}|{_MEASURED}|{_CLINICAL}) (?:name|description|desc|descr|display|term|string)"
    rf"|{_ANY}(?:diagnosis|diag|dx|px|specialt?i?t?y|modality|frequency"
    r"|interpretation|disposition|job title|contact title)",
    AMOUNTS: rf"{_ANY}(?:milliseconds|freight|expense|profit|sales|spend|budget|wage|premium|copay|deductible"
    r"|volume|width|depth|distance|average|avg|median|in stock|on order|on hand|views|clicks|likes|supply"
    r"|[a-z]*wgt|as number|num value|value num|range (?:low|high|lower|upper)|offset|elapsed|interval|los"
    r"|dose (?:val|value|amount)(?: .+)?|(?:ref|reference|normal) (?:low|high)|tot(?:al)? ?chg|ytd|credit limit|msrp"
    r"|mileage|calories|viral load)|[a-z]{2}(?:orres|stres[cn]|(?:st|or)nr(?:lo|hi))",
    ANSWERS: r"(?:(?:obs|observation|result|answer|response|meas|measurement|lab|item|field|attribute|text|string"
    r"|ord) )?(?:value|[nt]?val|answer|response|result)(?: (?:text|string|as string|char|num))?",
}
# Identifiers that only tables name.
_LABELS = {
    "ID": rf"{_ANY}(?:udi|unique device (?:id|identifier)|(?:study|series|instance) uid|csn|accession"
    r"|(?:specimen|sample|prescription|rx|order) (?:barcode|accession))(?: id)?|har|fin(?: (?:number|nbr|no))?"
    rf"|{_ANY}(?:hicn|(?:billing|provider|facility) tin|(?:hic|chi|prvdr|national id) (?:number|num|nbr|no))"
    r"|f?ein|sort code",
    "MEDICAL_RECORD": r"urn|hosp(?:ital)? ?(?:number|num|no)",
    "ADDRESS": rf"{_ANY}zip(?: code)? (?:prefix|plus 4|ext|extension)|add line \d",
    "LOCATION": rf"{_ANY}(?:fips(?: county)?|census (?:tract|block)|block group|geoid|lsoa|county {_CODE}|ssa county)"
    rf"(?: (?:{_CODE}|id))?",
}
_KIND_PATTERNS = [(kind, re.compile(rf"(?:{p})s?(?: \d{{1,2}})?")) for kind, p in _KINDS.items()]
_LABEL_PATTERNS = [(label, re.compile(pattern)) for label, pattern in _LABELS.items()]
_THINGS = re.compile(_ANY + _THING)
_KEY = re.compile(r"(?:(.+?) )??(?:id|identifier|uuid|guid|key|fk|pk)s?(?: \d)?")
_POINTS_TO_STAFF = re.compile(
    rf"{_ANY}(?:rep|representative|sales ?person|manager|supervisor|owner|assignee|author|approver|reviewer|buyer"
    r"|seller|(?:reports|assigned) to|(?:created|updated|modified|approved|entered|reviewed|closed|edited) by)"
)
# Older systems run words together, as in REASONCODE and ITEMID.
_ENDING = re.compile(
    r"([a-z]{2,}?)(id|code|cd|name|date|time|type|description|desc|amount|cost|weight|rate|unit|uom|status|category)"
)
_USUAL_WORD = re.compile(
    rf"{_MEASURED}|{_CLINICAL}|{_SYSTEM}|code|name|date|time|type|text|value|unit|status|offset|source|admit|dose|num"
)
_SHORTEST_WORD, _LONGEST_WORD, _RAREST = 4, 14, 14
_REMARK = re.compile(r"(?<=\w) \([^()]*\)\Z")
_AGE_IN = re.compile(
    rf"{_ANY}age(?: .+)? (?P<unit>day|week|wk|month|mo|hour)s?(?: at .+)?|days (?:to|from|since) birth"
)


def _is_common(word: str) -> bool:
    entry = load_lexicon()[word]
    return len(word) >= _SHORTEST_WORD and entry.is_ordinary_word and entry.rarity <= _RAREST


def _run_together(word: str) -> list[str]:
    """The fewest common words that spell one such as "drugstopoffset". One of them must be usual in headers."""
    if load_lexicon()[word].casing or not _USUAL_WORD.search(word):
        return [word]
    splits: dict[int, list[str]] = {0: []}
    for end in range(2, len(word) + 1):
        found = [
            [*splits[start], part]
            for start in range(max(0, end - _LONGEST_WORD), end - 1)
            if start in splits and (_USUAL_WORD.fullmatch(part := word[start:end]) or _is_common(part))
        ]
        if found:
            splits[end] = min(found, key=len)
    parts = splits.get(len(word), [])
    return parts if any(map(_USUAL_WORD.fullmatch, parts)) else [word]


def _taken_apart(word: str) -> list[str]:
    ending = _ENDING.fullmatch(word)
    if not ending:
        return _run_together(word)
    if load_lexicon()[word].casing and not meaning_of_field(" ".join(ending.groups())):
        return [word]
    # "valid" and "covid" end in no id.
    is_word = (
        ending[2] == "id" and not load_lexicon()[ending[1]].is_ordinary_word and ending[1][-1] in "aeiouvl"
    )
    return (
        [word]
        if is_word or word in ("rapid", "lipid", "liquid", "acid")
        else [*_taken_apart(ending[1]), ending[2]]
    )


@lru_cache(maxsize=4096)
def words_of(name: str) -> str:
    words = re.sub(r"(?<=\d)(?=[a-z]{4})", " ", tidy_field_name(_REMARK.sub("", name[:100]))).split()
    return " ".join(part for word in words for part in _taken_apart(word))


def label_in(name: str) -> str | None:
    return next((label for label, pattern in _LABEL_PATTERNS if pattern.fullmatch(words_of(name))), None)


def kind_in(name: str) -> str | None:
    return next((kind for kind, pattern in _KIND_PATTERNS if pattern.fullmatch(words_of(name))), None)


def keyed_noun(name: str) -> str | None:
    """What a key stands for: "order" for `OrderID`, and "" for a bare `id`. None where it is no key."""
    key = _KEY.fullmatch(words := words_of(name))
    return (key[1] or "") if key and words not in ("key", "keys") else None


def is_thing(noun: str) -> bool:
    return bool(_THINGS.fullmatch(noun))


def points_to_staff(words: str) -> bool:
    return bool(_POINTS_TO_STAFF.fullmatch(words))


def unit_of_age(name: str) -> str | None:
    """For an age that is not in years. That of a pregnancy or an invoice never reaches 90 years."""
    age = _AGE_IN.fullmatch(words_of(name))
    return age and (age["unit"] or "day")


def singular(name: str) -> str:
    return re.sub(r"(?<=ss)es\Z|(?<![su])s\Z", "", re.sub(r"(?<!mov)ies\Z", "y", words_of(name)))
