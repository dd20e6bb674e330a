"""The pieces of the HTML report. All but `section` and `folded` escape what they are given."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape

_MOST_ITEMS = 200


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def capped(items: Sequence[str]) -> list[str]:
    return [*items[:_MOST_ITEMS], *[f"and {len(items) - _MOST_ITEMS:,} more"] * (len(items) > _MOST_ITEMS)]


def section(title: str, *parts: str) -> str:
    return f"<section><h2>{title}</h2>\n{''.join(parts)}</section>\n"


def folded(title: str, content: str, *, is_open: bool) -> str:
    return f"<details{' open' * is_open}><summary>{title}</summary>{content}</details>\n"


def bullets(items: Iterable[str]) -> str:
    return f"<ul>{''.join(f'<li>{escape(item)}</li>' for item in items)}</ul>\n"


def facts(rows: Mapping[str, str | None]) -> str:
    pairs = (f"<dt>{escape(term)}</dt><dd>{escape(value)}</dd>" for term, value in rows.items() if value)
    return f"<dl>{''.join(pairs)}</dl>\n"


def grid(headings: Sequence[str], rows: Sequence[Sequence[str | int]]) -> str:
    """The first cell of a row heads it."""
    numeric = [isinstance(value, int) for value in rows[0]] if rows else [False] * len(headings)

    def line(values: Sequence[str | int], others: str) -> str:
        cells = []
        for position, value in enumerate(values):
            tag, kind = others if position else "th", ' class="number"' * numeric[position]
            cells.append(f"<{tag}{kind}>{f'{value:,}' if isinstance(value, int) else escape(value)}</{tag}>")
        return f"<tr>{''.join(cells)}</tr>\n"

    body = "".join(line(row, "td") for row in rows)
    return f'<table class="grid"><thead>{line(headings, "th")}</thead><tbody>{body}</tbody></table>\n'
