"""Text that a program must still be able to read: source code, settings, logs, dumps and the like."""

import re

from anonymizer.formats.common.description import Format
from anonymizer.formats.machine.openings import ACCESS, PAIRS, SYSLOG, SYSLOG_5424

_SOURCE = """py pyi pyw js mjs cjs jsx ts tsx java kt kts scala groovy gradle c h cc cpp cxx hpp cs go rs rb php swift
    dart lua pl pm r jl sas sh bash zsh ps1 bat tf proto css scss"""
SOURCE_EXTENSIONS = tuple(f".{extension}" for extension in _SOURCE.split())
BUILD_FILES = "Dockerfile|Makefile|Gemfile|Rakefile"  # Their tools find them by these names alone.
_ANY_LOG = "|".join(re.sub(r"\?P<\w+>", "?:", line) for line in (SYSLOG, SYSLOG_5424, ACCESS, PAIRS))

FORMATS = [
    Format(
        "code",
        "machine.code",
        SOURCE_EXTENSIONS,
        looks_like=r"#! ?/",
        file_names=rf"{BUILD_FILES}|\.bashrc|\.zshrc",
        in_place=True,
    ),
    Format("markdown", "machine.markdown", (".md", ".markdown"), in_place=True),
    Format("yaml", "machine.yaml_file", (".yaml", ".yml"), in_place=True),
    Format("toml", "machine.toml_file", (".toml",), in_place=True),
    Format(
        "ini", "machine.ini_file", (".ini", ".cfg", ".properties"), file_names=r"\.gitconfig", in_place=True
    ),
    Format("env", "machine.ini_file", (".env",), file_names=r"\.env(?:\.[\w.-]+)?", in_place=True),
    # A log may be JSON, HL7 or a table, so its name counts last.
    Format(
        "log",
        "machine.log",
        looks_like=_ANY_LOG,
        file_names=r"(?i)(?:.*[._]log|syslog|messages|secure)(?:[.-][\d.-]+)?",
        saved_as_text=True,
        in_place=True,
    ),
    Format(
        "sql",
        "machine.sql.dump",
        (".sql",),
        looks_like=r"(?:--\s+)*-- (?:PostgreSQL database|MySQL|MariaDB) dump|/\*M?!\d{5}|PRAGMA foreign_keys"
        r"|BEGIN TRANSACTION;|INSERT INTO \S+ (?:\([^()]*\) )?VALUES ?\(|COPY \S+ \([^()]*\) FROM stdin;",
        saved_as_text=True,
        has_fields=True,
        in_place=True,
    ),
    Format("notebook", "machine.notebook", (".ipynb",), in_place=True),
    Format(
        "subtitles",
        "machine.subtitles",
        (".srt", ".vtt"),
        looks_like=r"WEBVTT\s|\s*\d+\r?\n\d\d:\d\d:\d\d,\d{3} --> ",
        saved_as_text=True,
        in_place=True,
    ),
    Format(
        "diff",
        "machine.diff",
        (".diff", ".patch"),
        looks_like=r"diff -\S+ |--- \S.*\n\+\+\+ \S|commit [\da-f]{40}\b[\s\S]*\ndiff --git ",
        in_place=True,
    ),
]
