"""The six weeks of the course: where each ends, its assignment and its slides."""

from dataclasses import dataclass
from html import escape

from lenetbook.book.blocks import opened
from web.live.tools import WEB

# Each week's last chapter, and its assignment.
WEEKS = {
    "02-forward": "hw1-forward",
    "04-backpropagation": "hw2-backpropagation",
    "07-why-convolution": "hw3-training",
    "12-sizes": "hw4-convolution",
    "18-backpropagation-lenet": "hw5-backward",
    "21-pytorch-and-today": "hw6-own-network",
}
LAST = "24-your-own-network"  # ends a seventh week, which has slides but no assignment


@dataclass(frozen=True)
class Week:
    number: int
    name: str

    @property
    def title(self) -> str:
        with opened(WEB.parent / "assignments" / f"{self.name}.md") as text:
            return next(line for line in text.splitlines() if line.startswith("# ")).removeprefix("# ")

    def links(self, root: str) -> str:
        """`root` leads from the page to the top of the site."""
        return (
            f'<a href="{root}/workbook.html?assignment={self.name}">Do it in the browser</a> · '
            f'<a href="{root}/assignments/{self.name}.ipynb" download>Download the notebook</a>'
        )


def ending_with(page: str) -> Week | None:
    name = page.rpartition("/")[2]
    return Week(list(WEEKS).index(name) + 1, WEEKS[name]) if name in WEEKS else None


def note(page: str, root: str) -> str:
    """Empty unless a week ends with this page."""
    if week := ending_with(page):
        number = week.number
        work = f"<p>You are ready for <b>{escape(week.title)}</b>. {week.links(root)}</p>"
    elif page.rpartition("/")[2] == LAST:
        number, work = len(WEEKS) + 1, ""
    else:
        return ""
    return (
        '<div class="book-note book-week" role="note">'
        f'<p class="book-note-title">End of week {number}</p>{work}'
        f'<p>To review the week, see <a href="{root}/slides/week{number}.html">its slides</a>.</p></div>'
    )
