"""User names, handles and nicknames."""

import re

from anonymizer.detect.ner.lexicon import load_lexicon
from anonymizer.detect.rules.rule import Rule
from anonymizer.detect.text import Text
from anonymizer.language import Language
from anonymizer.language.cues import one_of, words

SHARED_ACCOUNTS = words(
    """root admin administrator user users username public default shared guest all runner ubuntu ec2-user www-data
    nobody app node postgres jenkins git ci system null none unknown true false anonymous everyone here channel you
    me name yourname service daemon deploy test docker vagrant jovyan linuxbrew"""
)
_PLATFORMS = words(
    """github gitlab twitter instagram insta ig tiktok telegram skype discord snapchat venmo reddit wechat twitch
    steam psn xbox"""
)
_CODE_MARKS = words(
    """param return returns throws override property staticmethod classmethod dataclass media import test type
    deprecated author see since todo echo keyframes charset abstractmethod autowired bean component inject"""
)
_WHEREABOUTS = words(
    "home work school rest night bedtime baseline birth times present risk clinic hospital noon"
)
_LEVEL_OR_THREAD = re.compile(
    r"(?i)info|warn\w*|err(?:or)?|debug|trace|notice|crit\w*|fatal|.*(?:thread|worker|main).*"
)


def _is_personal(text: Text, match: re.Match[str]) -> bool:
    return match["value"].lower() not in SHARED_ACCOUNTS


def _is_handle(text: Text, match: re.Match[str]) -> bool:
    value = match["value"].lower()
    is_decorator = re.match(
        r"[\w.]*(?:\([^)\n]*\))?\s*\n\s*(?:@[\w.]+(?:\([^)\n]*\))?\s+){0,3}(?:def|class|async|public|private) ",
        text.following(match.end(), 120),
    )
    is_call = text.following(match.end(), 1) in ("(", "/")
    is_setting = text.following(match.end(), 4) in (' = "', " = '")
    # In notes, "@work" is short for "at work".
    is_place = match["value"] in _WHEREABOUTS
    # A C comment introduces each parameter as " * @name:", and then refers to it so.
    is_parameter = f" * {match[0]}:" in text.text[max(0, match.start() - 600) : match.end() + 1]
    return _is_personal(text, match) and not (
        value in _CODE_MARKS or is_call or is_setting or is_decorator or is_place or is_parameter
    )


def _is_domain_user(text: Text, match: re.Match[str]) -> bool:
    """Not a file in a folder, nor a word after the escape of a line end or a tab."""
    name = match["value"]
    is_word = any(
        0 < load_lexicon()[word].casing <= 4 for word in (name, name[1:] if name[0] in "nrt" else name)
    )
    return _is_personal(text, match) and not is_word and not re.search(r"\.[a-z]{2,3}\Z", name)


def _is_nickname(text: Text, match: re.Match[str]) -> bool:
    """Logs put a level or a thread in the same place."""
    name = match["value"]
    is_word = name.isalpha() and load_lexicon()[name].is_ordinary_word
    return not (is_word and not name.istitle()) and not _LEVEL_OR_THREAD.fullmatch(name)


def rules(language: Language) -> list[Rule]:
    return [
        Rule(
            "chat-user-id",
            "ID",
            r"(?:<@!?|(?<!\w)(?=[UW]0))(?P<value>[UW](?=[A-Z]{0,9}\d)[A-Z\d]{8,11}|\d{17,20})(?!\w)",
            re.compile(r"[<0](?:(?<=<)@|(?<=[uw]0)[a-z\d]{7})"),
            (1, 28),
            1.0,
        ),
        # A bridge to another network repeats the form, as in: 10:31 <bridge> <tvoss> hello
        Rule(
            "chat-nickname",
            "USERNAME",
            r"(?m)(?:^\[?(?:[\d-]{10}[ T])?\d\d:\d\d(?::\d\d)?\]? (?:<[ @+]?[a-z]{1,24}> (?:\[\w{1,24}\] )?)?)"
            r"<[ @+%~&]?(?P<value>[^\W\d][\w.|^`-]{1,30}+)>(?= )",
            re.compile("> "),
            (110, 1),
            0.8,
            _is_nickname,
        ),
        Rule(
            "quoted-author",
            "USERNAME",
            r"(?m)^[> ]{0,8}(?P<value>[^\W_][\w.-]{2,30}+) wrote(?::| on [A-Z\d])",
            words("wrote"),
            (42, 6),
            0.6,
            lambda text, match: not load_lexicon()[match["value"]].casing,
        ),
        Rule(
            "handle",
            "USERNAME",
            r"(?<![\w@.])@(?P<value>[^\W\d]\w{1,30}+(?:[.-]\w{1,30}+){0,2})",
            re.compile("@"),
            (0, 40),
            0.8,
            _is_handle,
        ),
        Rule(
            "user-in-path",
            "USERNAME",
            r"(?:(?<![\w.])/(?:export/|usr/|var/|mnt/\w/)?(?:home|Users)/|"
            r"(?i:\\(?:Users|Documents and Settings)\\{1,2}|\b[a-z]:/users/))"
            r"(?P<value>\w[\w.'-]{0,40}(?: [\w.'-]{1,30}(?=\\))?)(?<![.'])",
            re.compile(r"[/\\](?:home|users|documents and settings)[/\\]"),
            (12, 80),
            0.9,
            _is_personal,
        ),
        Rule(
            "user-in-domain",
            "USERNAME",
            r"(?<![\w\\/%$.-])(?!HK)[A-Z][A-Z\d-]{2,14}\\{1,2}(?P<value>[a-z]{2}[a-z\d._-]{1,30}+)(?<![._-])(?![\w\\({])",
            re.compile(r"\\[a-z]"),
            (17, 34),
            0.7,
            _is_domain_user,
        ),
        Rule(
            "user-on-platform",
            "USERNAME",
            rf"(?i)\b{one_of(_PLATFORMS)}(?:(?: id| handle| user ?name| name)(?::| is)|:) {{1,3}}"
            r"(?P<value>(?:live:)?[a-z][\w.-]{2,40}(?<![.-]))(?![\w@(\[/]|:/|[.-]\w)",
            _PLATFORMS,
            (0, 60),
            0.6,
            lambda text, match: _is_personal(text, match) and not load_lexicon()[match["value"]].casing,
        ),
        Rule(
            "user-field",
            "USERNAME",
            r"""(?i)(?<![a-z])(?:user[ _-]?name["']? ?[:=]|login["']? ?[:=]|user=|invalid user) {0,3}["']?"""
            r"(?P<value>[a-z][\w.-]{1,40}(?<![.-]))(?![\w@(\[])",
            words("user username login"),
            (8, 60),
            0.6,
            lambda text, match: (
                _is_personal(text, match) and not load_lexicon()[match["value"]].is_ordinary_word
            ),
        ),
    ]
