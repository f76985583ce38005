"""Read a deck: the book's Markdown, cut into slides at its headings."""

from dataclasses import dataclass, field

from lenetbook.book import blocks as parser
from lenetbook.book.blocks import Aside, Block, Code, Fence, Fences, Heading, SourceError
from lenetbook.book.source import INSIDE, walk


@dataclass
class Slide:
    heading: Heading
    chapter: int = -1  # the one that it teaches, and takes its numbers from
    blocks: list[Block] = field(default_factory=list)  # the words
    shown: Aside | None = None  # a figure or a widget, whose name is the aside's title
    notes: list[Block] = field(default_factory=list)
    minutes: int = 0
    claims: list[Code] = field(default_factory=list)

    def has(self, kind: str) -> bool:
        parts = walk([*self.blocks, self.shown] if self.shown else self.blocks)
        return any(isinstance(block, Aside) and block.kind == kind for block in parts)


def parse(text: str) -> list[Slide]:
    blocks = parser.parse(text, DECK)
    if not blocks or not isinstance(blocks[0], Heading):
        raise SourceError(blocks[0].line if blocks else 1, "a deck starts with its title, as a heading")
    slides: list[Slide] = []
    for block in blocks:
        if isinstance(block, Heading):
            slides.append(Slide(block, slides[-1].chapter if slides else -1))
        else:
            _add(slides[-1], block)
    for before, slide in zip([None, *slides], slides, strict=False):
        if slide.chapter < 0:
            raise SourceError(slide.heading.line, "the first slide must name a `{chapter}`")
        if not slide.notes:
            raise SourceError(slide.heading.line, "this slide needs `{notes}`, with its minutes")
        if slide.has("widget") and not (before and before.has("predict")):
            raise SourceError(slide.heading.line, "the slide before a widget needs a `{predict}`")
    return slides


def _add(slide: Slide, block: Block) -> None:
    match block:
        case Aside("chapter"):
            slide.chapter = _whole_number(block)
        case Aside("notes"):
            slide.minutes += _whole_number(block)
            slide.notes += block.blocks
        case Aside("figure" | "widget"):
            if slide.shown:
                raise SourceError(block.line, "a slide has room for one figure or widget")
            slide.shown = block
        case Code(tags=["claims"]):
            slide.claims.append(block)
        case _:
            slide.blocks.append(block)


def _whole_number(aside: Aside) -> int:
    if not aside.title.isdecimal():
        raise SourceError(aside.line, f"write a whole number after `{{{aside.kind}}}`")
    return int(aside.title)


def _named(fence: Fence) -> Aside:
    if fence.body or not fence.argument:
        raise SourceError(fence.line - 1, f"write one name after `{fence.name}`, and nothing inside it")
    return Aside(fence.name.strip("{}"), fence.argument, [], fence.line - 1)


def _aside(fence: Fence) -> Aside:
    inner = parser.parse(fence.body, WORDS, fence.line)
    if not inner or any(isinstance(block, Heading) for block in inner):
        raise SourceError(fence.line - 1, f"`{fence.name}` needs some words, and cannot hold a heading")
    return Aside(fence.name.strip("{}"), fence.argument, inner, fence.line - 1)


def _claims(fence: Fence) -> Block:
    cell = INSIDE["{code-cell}"](fence)
    if not (isinstance(cell, Code) and cell.tags == ["claims"]):
        raise SourceError(fence.line - 1, "a deck's cells are `:tags: [claims]`; to show code, use `python`")
    return cell


WORDS: Fences = {"python": lambda fence: Code(fence.body, [], line=fence.line), "{equation}": _named}
DECK: Fences = {
    **WORDS,
    "{code-cell}": _claims,
    **dict.fromkeys(["{chapter}", "{figure}", "{widget}"], _named),
    **dict.fromkeys(["{predict}", "{board}", "{answer}", "{notes}"], _aside),
}
