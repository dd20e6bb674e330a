"""Text that a program must still be able to read: source code, settings, logs, dumps and the like."""

from anonymizer.formats.common.description import Format

_SOURCE = """py pyi pyw js mjs cjs jsx ts tsx java kt kts scala groovy gradle c h cc cpp cxx hpp cs go rs rb php swift
    dart lua pl pm r jl sas sh bash zsh ps1 bat tf proto css scss"""

FORMATS = [
    Format(
        "code",
        "machine.code",
        tuple(f".{extension}" for extension in _SOURCE.split()),
        looks_like=r"#! ?/",
        file_names=r"Dockerfile|Makefile|Gemfile|Rakefile|\.bashrc|\.zshrc",
        in_place=True,
    ),
    Format("markdown", "machine.markdown", (".md", ".markdown"), in_place=True),
]
