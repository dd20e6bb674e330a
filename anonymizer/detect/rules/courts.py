"""What a court's decision is filed and cited under. Any of these leads straight to the names of its parties."""

import re

from anonymizer.detect.rules.rule import NUMBER_END, NUMBER_START, Rule
from anonymizer.language import Language
from anonymizer.language.cues import one_of, words

_YEAR = r"(?:1[89]|20)\d\d"
# A court or a series of reports, as in EWCA Civ, All ER or Cr App R.
_SERIES = r"(?=[A-Za-z. ]{0,9}[A-Z]\.?[A-Z]|Ch |Fam |Cr App )(?:[A-Z][A-Za-z]{0,7}+\.?(?:[A-Z]\.){0,3} (?:& )?){1,4}"
_FEDERAL = r"U\. ?S\.|S\. ?Ct\.|L\. ?Ed\.|F\. ?Supp\.|F\. ?App'x|B\.R\.|Cal\. ?Rptr\."
# Without the number of their series, these are points of the compass or plain letters.
_REGIONAL = r"[AFP]\.|[NS]\.[EW]\.|So\.|N\.Y\.S\."
_NUMBERED = r" ?(?:[23]d|4th)"
_CANADIAN = r"SCC|FCA|TCC|(?:AB|BC|MB|NB|NL|NS|NT|NU|ON|PE|QC|SK|YK)(?:CA|SC|CS|CQ|CJ|PC|[QK]B)|CanLII"
# The official reports of the Nordic countries, and of Germany and Switzerland.
_BY_YEAR = words("NJA RH RÅ HFD Rt UfR KKO KHO")
_BY_VOLUME = words("BVerfGE BVerwGE BGHZ BGHSt BAGE BSGE BFHE BGE ATF DTF")


def rules(language: Language) -> list[Rule]:
    return [
        Rule(
            "court-docket",
            "ID",
            r"(?i)(?<![\w:])(?:\d:)?\d\d-(?:cv|cr|mj|bk|mc)-\d{3,6}(?:-[a-z]{2,4}){0,2}\b",
            words("cv cr mj bk mc"),
            (6, 20),
            0.9,
        ),
        Rule(
            "court-ecli",
            "ID",
            rf"\bECLI:[A-Z]{{2}}:[A-Z][A-Z\d]{{0,6}}:{_YEAR}:[A-Z\d]{{1,25}}+(?:\.[A-Z\d]{{1,25}}+){{0,8}}",
            words("ecli"),
            (0, 30),
            0.95,
        ),
        Rule(
            "court-citation",
            "ID",
            rf"\[{_YEAR}\] (?:\d\d? )?{_SERIES}\d{{1,5}}(?![\w:/-]|\.\d)",
            re.compile(r"\d\d\d\d\] "),
            (1, 44),
            0.8,
        ),
        Rule(
            "court-citation-american",
            "ID",
            rf"{NUMBER_START}(?:\d{{1,3}} (?:(?:{_FEDERAL})(?:{_NUMBERED})?|(?:{_REGIONAL}){_NUMBERED}) \d{{1,4}}"
            rf"|{_YEAR} (?:(?:{_CANADIAN}) \d{{1,6}}|WL \d{{5,8}})){NUMBER_END}",
            re.compile(r"\d (?:[a-z]{1,3}\.|[a-z]{2,6} \d)"),
            (3, 24),
            0.8,
        ),
        Rule(
            "court-citation-continental",
            "ID",
            rf"\b(?:{one_of(_BY_YEAR)}\.?[ :-]{_YEAR}(?:,? (?:[ps]|ref|not)\.? ?|[:.-])"
            rf"|{one_of(_BY_VOLUME)} \d{{1,3}}(?:, | [IV]{{1,3}}[ab]? ))\d{{1,4}}{NUMBER_END}",
            frozenset(map(str.lower, _BY_YEAR | _BY_VOLUME)),
            (0, 20),
            0.8,
        ),
    ]
