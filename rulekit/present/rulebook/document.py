"""A small document that can be written as Markdown or as HTML. Whatever its texts hold, they stay text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar, Literal

from attrs import frozen
from rich.cells import cell_len

from rulekit.i18n import paragraph
from rulekit.present.templating import html_environment
from rulekit.source import printable


@frozen
class Styled:
    kind: Literal["strong", "mark"]
    text: str
    rule: str | None = None  # the house rule that a mark credits with a change
    extent: Literal["line", "whole", "place"] = "line"  # what that changed: these words, all below them, or the order


Line = Sequence[str | Styled]  # its parts are joined by spaces


@frozen
class Heading:
    kind: ClassVar[str] = "heading"
    level: int
    line: Line


@frozen
class Paragraph:
    kind: ClassVar[str] = "paragraph"
    line: Line


@frozen
class Item:
    line: Line
    inner: Sequence["Item"] = ()


@frozen
class Bullets:
    kind: ClassVar[str] = "bullets"
    items: Sequence[Item]


@frozen
class Grid:
    kind: ClassVar[str] = "grid"
    header: Sequence[Line]
    rows: Sequence[Sequence[Line]]


@frozen
class Drawing:
    kind: ClassVar[str] = "drawing"
    text: str
    svg: str
    caption: str


Block = Heading | Paragraph | Bullets | Grid | Drawing


def bullets(items: Iterable[Item]) -> list[Block]:
    """No block at all if there are no items."""
    listed = list(items)
    return [Bullets(listed)] if listed else []


def markdown(blocks: Sequence[Block]) -> str:
    return "\n\n".join("\n".join(_markdown_lines(block)) for block in blocks) + "\n"


def html(blocks: Sequence[Block], title: str, *, compact: bool = False) -> str:
    environment = html_environment("rulekit.present.rulebook")
    return environment.get_template("page.html").render(blocks=blocks, title=title, compact=compact) + "\n"


def _markdown_lines(block: Block) -> Iterator[str]:
    match block:
        case Heading():
            yield f"{'#' * block.level} {_markdown(block.line)}"
        case Paragraph():
            yield _markdown(block.line)
        case Bullets():
            for item in block.items:
                yield f"- {_markdown(item.line)}"
                yield from (f"  {line}" for line in _markdown_lines(Bullets(item.inner)))
        case Grid():
            rows = [[_markdown(cell).replace("|", "\\|") for cell in row] for row in (block.header, *block.rows)]
            widths = [max(3, *map(cell_len, cells)) for cells in zip(*rows, strict=True)]
            rows.insert(1, ["-" * width for width in widths])
            for row in rows:
                cells = (cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
                yield f"| {' | '.join(cells)} |"
        case Drawing():
            yield from (_markdown([block.caption]), "")
            fence = _fence(block.text, 3)
            yield from (f"{fence}text", *(line.rstrip() for line in block.text.split("\n")), fence)


def _markdown(line: Line) -> str:
    written = paragraph([_markdown_part(part) for part in line if part])
    return re.sub(r"^(\d*)([-+.)=])(?=\s|$|[-=])", r"\1\\\2", written)  # it would start a list or a rule


def _markdown_part(part: str | Styled) -> str:
    if isinstance(part, str):
        return re.sub(r"[\\`*\[\]<>#&~$]|(?<!\w)_|_(?![^\W_])", r"\\\g<0>", printable(part.strip()))
    return f"**{_markdown_part(part.text)}**" if part.kind == "strong" else f"*({_markdown_part(part.text)})*"


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
