"""In real JupyterLab, a link to another chapter's section or equation opens that notebook there."""

from playwright.sync_api import expect

from lenetbook.book.notebook import convert
from tests.browser.jupyterlab import opened

FILLER = "Some prose.\n\n" * 60
FIRST = "# 1. One\n\n[ahead](02-two.md#exercise-21-is-it-right) and [](equation:rule)"
SECOND = (
    f"# 2. Two\n\n{FILLER}### Exercise 2.1: Is it *right*?\n\n{FILLER}"
    f"## A rule, and `code` (2)\n\n$$a = b$$ (rule)\n\n{FILLER}"
)


def test_a_link_opens_the_other_notebook_at_its_section(browser, lab, tmp_path):
    for name, text in {"02-two": SECOND, "01-one": FIRST}.items():
        (tmp_path / f"{name}.md").write_text(text, encoding="utf-8")
        (tmp_path / f"{name}.ipynb").write_text(convert(tmp_path / f"{name}.md"), encoding="utf-8")
    with opened(browser, lab, tmp_path / "01-one.ipynb") as page:
        for link, heading in {"ahead": "Exercise 2.1", "(2.1)": "A rule"}.items():
            page.locator("#jp-main-dock-panel").get_by_role("tab", name="01-one.ipynb").click()
            page.get_by_role("link", name=link).click()
            expect(page.get_by_role("heading", name=heading)).to_be_in_viewport()
