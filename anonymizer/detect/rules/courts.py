"""What a court's decision is filed and cited under. Any of these leads straight to the names of its parties."""

import re

from anonymizer.detect.rules.rule import NUMBER_END, NUMBER_START, Rule
from anonymizer.detect.text import Text
from anonymizer.language import Language
from anonymizer.language.cues import Cue, one_of, words

_YEAR = r"(?:1[89]|20)\d\d"
_END = r"(?![\w:/]|[.-]\d\d?[.-]\d|\.\d)"
_NO_SERIES = words(
    "ISO IEC IEEE RFC CVE FY INFO WARN WARNING ERROR DEBUG TRACE FATAL GET POST HTTP PID USD EUR GBP"
)
# A court or a series of reports, as in EWCA Civ, All ER or Cr App R.
_SERIES = (
    rf"(?!{one_of(_NO_SERIES)}\b)(?=[A-Za-z. ]{{0,9}}[A-Z](?:\.| & )?[A-Z]|Ch\b|Fam\b|Cr App )"
    r"(?:[A-Z][A-Za-z]{0,7}+\.?(?:[A-Z]\.){0,3} (?:& )?){1,4}"
)
_FEDERAL = r"U\. ?S\.|S\. ?Ct\.|L\. ?Ed\.|F\. ?Supp\.|F\. ?App'x|B\.R\.|Cal\. ?Rptr\."
# Such a reporter could be a point of the compass or a plain word, unless a series or a year goes with it.
_STATE = r"(?:[A-Z][a-z]{0,4}\. ?){1,3}"
_NUMBERED, _DATED = r"(?:[23]d|[45]th)", rf"(?=(?:, [\d-]{{1,9}}){{0,2}} \((?:[\w. ]{{1,24}} )?{_YEAR}\))"
_CANADIAN = r"SCC|FCA|TCC|(?:AB|BC|MB|NB|NL|NS|NT|NU|ON|PE|QC|SK|YK)(?:CA|SC|CS|CQ|CJ|PC|[QK]B)|CanLII"
# Official reports.
_NORDIC = words("NJA RH RÅ HFD Rt UfR KKO KHO")
_GERMAN, _SWISS = words("BVerfGE BVerwGE BGHZ BGHSt RGZ RGSt BAGE BSGE BFHE"), words("BGE ATF DTF")
# These are also vertebrae, carcinomas, calcium, units and scans, as in "T-11/12" and "2020 SCC 3 cm".
_ALSO_CLINICAL = Cue(r"\AT-|\AC-\d\d/|\s(?:SCC|TCC|FCA|Ca|Sa|[OU])\s|\A\(")
_OF_LAW = Cue(
    r"\sv\.?\s|\b(?:courts?|judge?ments?|paras?|cit(?:ation|ed|ing)|canlii|in re|arrêt)\b"
    r"|\b(?:az|aktenzeichen|urteil|beschluss)\b|gericht|\b(?:cases?|affaires?|rs\.) [ct]-"
)


def _is_citation(text: Text, match: re.Match[str]) -> bool:
    near = text.lower[max(0, match.start() - 100) : match.end() + 60]
    return not _ALSO_CLINICAL.regex.search(match[0]) or bool(_OF_LAW.regex.search(near))


def _wrapping(pattern: str) -> str:
    """A line may end at any space that the pattern requires."""
    return re.sub(r"\[(?:\\.|[^]])*\]|\\.| \??", lambda m: r"\s{1,3}" if m[0] == " " else m[0], pattern)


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
        # A German chamber and its register, or a court of the EU, then a running number and its year.
        Rule(
            "court-docket-european",
            "ID",
            rf"{NUMBER_START}(?:(?:B )?(?:\d\d?|[IVX]{{1,4}}) "
            r"(?:Bv[A-Z]|Z[RB]|StR|A[BZ]R|K[AR]|Ca|Sa|Ls|Ds|Js|[OU](?= \d{3})) "
            rf"|[CT]-(?=\d{{2,3}}/))\d{{1,6}}/\d\d{NUMBER_END}",
            re.compile(r"\d/\d\d\b"),
            (18, 2),
            0.7,
            _is_citation,
        ),
        Rule(
            "court-ecli",
            "ID",
            rf"\b(?:ECLI:[A-Z]{{2}}:[A-Z][A-Za-z\d]{{0,6}}|EU:[CTF]):{_YEAR}:"
            rf"[^\W_]{{1,25}}+(?:\.[^\W_]{{1,25}}+){{0,8}}",
            re.compile(r":\d{4}:"),
            (16, 8),
            0.95,
        ),
        Rule(
            "court-citation",
            "ID",
            _wrapping(rf"(?:\[{_YEAR}\] (?:\d\d? )?|\({_YEAR}\) \d{{1,3}} ){_SERIES}\d{{1,5}}{_END}"),
            re.compile(r"\d\d\d\d[\])]\s"),
            (1, 48),
            0.8,
            _is_citation,
        ),
        Rule(
            "court-citation-american",
            "ID",
            NUMBER_START
            + _wrapping(
                rf"(?:\d{{1,3}} (?:(?:(?:{_FEDERAL})(?: ?{_NUMBERED})?|{_STATE}{_NUMBERED})(?:,? at)? \d{{1,4}}"
                rf"|(?:US |{_STATE}\s?)\d{{1,4}}{_DATED})|{_YEAR} (?:(?:{_CANADIAN}) \d{{1,6}}|WL \d{{5,8}}))"
            )
            + NUMBER_END,
            re.compile(r"\d\s(?:[a-z]{1,5}\.|[a-z]{2,6}\s\d)"),
            (3, 70),
            0.8,
            _is_citation,
        ),
        Rule(
            "court-citation-continental",
            "ID",
            rf"\b(?:{one_of(_NORDIC)}\.?[ :]{_YEAR}(?:,? (?:[ps]|ref|not)\.? ?|[:.])"
            rf"|{one_of(_GERMAN)} \d{{1,3}}, |{one_of(_SWISS)} \d{{2,3}} [IV]{{1,3}}[ab]? )\d{{1,4}}{NUMBER_END}",
            frozenset(map(str.lower, _NORDIC | _GERMAN | _SWISS)),
            (0, 20),
            0.8,
        ),
    ]
