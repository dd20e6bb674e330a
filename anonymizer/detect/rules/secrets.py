"""Passwords, tokens and keys."""

import re

from anonymizer.detect.ner.lexicon import load_lexicon
from anonymizer.detect.rules.rule import NUMBER_END, Rule
from anonymizer.detect.text import Text
from anonymizer.language import Language
from anonymizer.language.cues import words

_PLACEHOLDER = re.compile(
    r"[$%<{\[(*/~]|(?:null|none|nil|true|false|redacted|x+|str|string)$|[a-z_][a-z_.]*(?:[(\[]|\](?:\.|$))|(?:os|self)\."
)


def _is_assigned_secret(text: Text, match: re.Match[str]) -> bool:
    value = match["value"]
    if _PLACEHOLDER.match(value.lower()):
        return False
    if not value.isalpha() and not value.isdigit():
        return True
    if not any(word in match[0].lower() for word in ("pass", "pw", *text.language.passwords)):
        return len(value) >= 12
    # "Password: expired yesterday" is prose, while a lone word at the end of a line is the password.
    ends_field = re.match(r"""["';&]|[ \t]*(?:[\r\n]|$)""", text.following(match.end()))
    return bool(ends_field) or not load_lexicon()[value].is_ordinary_word


def _looks_random(text: Text, match: re.Match[str]) -> bool:
    value = match["value"]
    return bool(
        re.search(r"[A-Za-z]", value) and re.search(r"[\d!@#$%^&*]", value)
    ) and not _PLACEHOLDER.match(value)


_KEY_OPENS = r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"


def rules(language: Language) -> list[Rule]:
    return [
        Rule(
            "secret-assigned",
            "SECRET",
            rf"""(?i){language.secret}["']?[ \t]{{0,3}}(?:=>|[:=])[ \t]{{0,3}}"""
            # After a prompt, as in ask("Password: ", tries=3), the quote ends a string.
            r"""(?:(["'])(?!, | [+%] |\)\s))?"""
            r"""(?P<value>(?(1)[^"'\r\n]{3,}+|(?:[^\s"',;&.]|[.,;&](?=[^\s"'])(?!\w{1,30}=)){3,}+))""",
            language.secret.trigger,
            (14, 24),
            0.9,
            _is_assigned_secret,
        ),
        Rule(
            "secret-in-prose",
            "SECRET",
            rf"""(?i){language.secret}(?: {language.secret_verbs})*+:? ["']?"""
            rf"""(?P<value>(?:[^\s"',;.)]|[.,)](?=\w)){{6,}}+)""",
            language.secret.trigger,
            (14, 44),
            0.75,
            _looks_random,
        ),
        Rule(
            "secret-near-cue",
            "SECRET",
            r"""(?<![^\s"'`(])(?=\S{0,40}[a-z])(?=\S{0,40}[A-Z])(?=\S{0,40}\d)(?=\S{0,40}[!#$%^&*])"""
            r"""[\w!@#$%^&*+-]{8,40}+(?![^\s"'`).,;]|\.\w)""",
            language.passwords,
            (60, 400),
            0.7,
            lambda text, match: not _PLACEHOLDER.match(match[0]),
        ),
        Rule(
            "secret-pin",
            "SECRET",
            rf"(?i)\b{language.pin}[ :=#]{{1,3}}(?P<value>\d{{3,8}}){NUMBER_END}",
            language.pin.trigger,
            (14, 24),
            0.8,
        ),
        Rule(
            "secret-header",
            "SECRET",
            r"(?i)\b(?:bearer|authorization: ?(?:basic|token)) "
            r"(?P<value>(?=[a-z]{0,15}+[\w.~+/-])[\w~+/-][\w.~+/-]{7,}+=*+)",
            words("bearer authorization"),
            (0, 40),
            0.9,
            lambda text, match: not load_lexicon()[match["value"].rstrip(".")].casing,
        ),
        Rule(
            "secret-prefixed",
            "SECRET",
            r"(?<![\w-])(?:(?:AKIA|ASIA)[A-Z\d]{16}|"
            r"(?:gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|[spr]k_(?:live|test)_|sk-|AIza|hf_|npm_|whsec_)"
            r"(?=[a-z_-]{0,24}[A-Z\d])[\w-]{12,}+|eyJ[\w-]{8,}+(?:\.[\w-]++){1,4})",
            re.compile(
                r"akia|asia\w|gh[pousr]_|github_pat|glpat|xox|k_live|k_test|sk-|aiza|hf_|npm_|whsec|eyj"
            ),
            (1, 2000),
            0.97,
        ),
        Rule(
            "secret-in-url",
            "SECRET",
            r"://[^\s:/@]{0,80}:(?P<value>[^\s/]{1,200})@",
            re.compile("://"),
            (0, 290),
            0.95,
        ),
        Rule(
            "secret-in-command",
            "SECRET",
            r"""\bcurl\b[^\n]{0,200}? (?:-u ?|--user[ =])["']?(?P<value>[\w.@-]{1,60}:[^\s"'$][^\s"']{0,200})""",
            words("curl"),
            (0, 280),
            0.9,
        ),
        Rule(
            "private-key",
            "SECRET",
            _KEY_OPENS + r"\s*+(?![^\n|]{0,80}\|)"
            r"(?P<value>(?:[\w+/=:,\\]++|-(?!-)|\s++(?=[\w+/=]))++)",
            re.compile("-----begin"),
            (0, 80),
            0.99,
        ),
        # In a log, each line of the key follows a time or the name of a service.
        Rule(
            "private-key-in-log",
            "SECRET",
            _KEY_OPENS + r"\r?\n(?P<value>"
            r"(?:(?>[^\n]{1,200}?[ \t|][A-Za-z0-9+/]{40,}+\r?\n)){0,200}"
            r"[^\n]{1,200}?[ \t|][A-Za-z0-9+/=]{4,}+)(?=\r?\n|\Z)",
            re.compile("-----begin"),
            (0, 320),
            0.99,
        ),
    ]
