"""Answers that the released page's own script saved are in their boxes on today's site."""

import re
import shutil

from playwright.sync_api import expect

from tests.browser.reader import PAGES, PHONE, SITE, Reader, code_of
from web.browser import chromium, serve

# Each exercise as the released site had it, with its right answer.
EXERCISES = """
from lenetbook.book.source import chapter_files, code_cells, read
from lenetbook.exercises import find
from web.live import slots

cells = [cell for path in chapter_files() for cell in code_cells(read(path)) if cell.ends_in_check]
solutions = {slots.check_name(cell.source): cell.source for cell in cells if cell.is_solution}
answer = {}
for stub in (cell.source for cell in cells if cell.is_exercise):
    name, is_number = slots.check_name(stub), slots.NUMBER_EXERCISE.fullmatch(stub)
    answer[name] = [slots.exercise(stub), f"{find(name).answer:,}" if is_number else solutions[name]]
"""
# The script runs without its bundler, which would supply these two names and CodeMirror.
PAGE = """<!doctype html><meta charset="utf-8">
<script>
window.SETTINGS = {};
Object.defineProperty(document, "currentScript", { value: { src: location.href } });
</script>
<script type="module" src="exercises.js"></script>
"""
EDITOR = """
export function createEditor({ onEdit }) {
  const dom = document.createElement("textarea");
  dom.oninput = () => onEdit(dom.value);
  return { dom };
}
"""


def test_every_exercise_shows_the_answer_that_was_saved(released, tmp_path):
    exercises = released.ask(EXERCISES, cwd=released.root)
    old = shutil.copytree(released.root / "web/live/page", tmp_path / "old")
    (old / "editor.js").write_text(EDITOR, encoding="utf-8")
    (old / "page.html").write_text(PAGE + "".join(form for form, _ in exercises.values()), encoding="utf-8")
    (tmp_path / "today").symlink_to(SITE)

    with serve(tmp_path) as host, chromium() as browser:
        reader = Reader(browser.new_context(**PHONE), host.url)  # a phone starts no Python unasked
        page = reader.open("old/page.html")
        for name, (_, answer) in exercises.items():
            form = page.locator(f"[data-check='{name}']")
            form.evaluate("(form) => form.scrollIntoView()")
            form.locator("input, textarea").fill(answer)
        assert page.evaluate("localStorage.length") == len(exercises) > 0

        for path in PAGES:
            names = re.findall(r'data-check="([^"]+)"', (SITE / path).read_text(encoding="utf-8"))
            if names := [name for name in names if name in exercises]:
                reader.open(f"today/{path}")
            for name in names:
                form, (_, answer) = page.locator(f".live-exercise[data-check='{name}']"), exercises.pop(name)
                if "check(" in answer:
                    assert code_of(form) == answer
                else:
                    expect(form.locator("input")).to_have_value(answer)
        assert not exercises, "these have no place on today's site"
        assert not reader.faults
