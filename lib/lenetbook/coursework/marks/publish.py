"""Write every view of the ledger, and say what the instructor should know."""

from collections import Counter
from pathlib import Path

from ..pages import write_page
from .entries import COMMENT, TOTAL, comment_on
from .ledger import Ledger
from .lists import some
from .marking import deal, share_of, write_marking_pages
from .roster import PLATFORMS
from .rows import FINAL, Row, hardest, points, tabulate
from .sheet import read_sheet, show, write_sheet
from .typed import take_in, take_in_strangers
from .upload import Grade, write_feedback, write_grades

NEEDS_A_LOOK = ("unmatched", "disputed", "to check", "withdrawn")
WORKBOOKS = (".xlsx", ".ods", ".numbers")  # what a spreadsheet would rather save


def publish(ledger: Ledger) -> None:
    sheet = read_sheet(ledger.out, ledger.manifest)  # afresh: marks may have been typed while we graded
    take_in(ledger, sheet)
    if not take_in_strangers(ledger, sheet):
        ledger.save()
        ledger.news.append(f"{ledger.out} is left as it was until the grading is finished.")
        return
    rows = tabulate(ledger)
    deal(ledger, rows)
    lines = show(ledger, rows)
    ledger.save()
    try:
        write_sheet(ledger, lines, sheet)
        _summarise(ledger, rows)
    finally:  # even if a spreadsheet holds the sheet open, nothing else may be out of date
        _write_feedback_pages(ledger, rows)
        write_marking_pages(ledger, rows)
        _write_uploads(ledger, rows)


def _write_feedback_pages(ledger: Ledger, rows: list[Row]) -> None:
    folder, manifest = ledger.folder / "feedback", ledger.manifest
    for stale in folder.glob("*.html"):
        stale.unlink()
    shared = {"manifest": manifest, "comment_on": comment_on, "out_of": points(manifest)[TOTAL]}
    for row in rows:
        if row.page:
            write_page(folder / row.page, "feedback.html", manifest.title, row=row, **shared)


def _write_uploads(ledger: Ledger, rows: list[Row]) -> None:
    out, roster, manifest = ledger.out, ledger.roster, ledger.manifest
    final = [row for row in rows if row.student and row.status in FINAL]
    if roster.platform not in PLATFORMS or not final:
        return
    grades = {row.key: Grade(row.total, row.text(COMMENT)) for row in final}
    ledger.news += write_grades(out, roster, ledger.column, manifest.title, points(manifest)[TOTAL], grades)
    with_pages = [row for row in final if row.file and row.total is not None]
    ledger.news += write_feedback(out, roster.platform, with_pages)


def _summarise(ledger: Ledger, rows: list[Row]) -> None:
    news = ledger.news
    for workbook in filter(Path.exists, map(ledger.out.with_suffix, WORKBOOKS)):
        news.append(f'{workbook} is never read. Save what you type as {ledger.out}, in "CSV UTF-8".')
    statuses = Counter(row.status for row in rows)
    news.append(f"Wrote {ledger.out}: " + ", ".join(f"{n} {status}" for status, n in statuses.most_common()))
    for status in NEEDS_A_LOOK:
        names = [
            row.file.name if row.file and not row.student else row.label
            for row in rows
            if row.status == status
        ]
        news += [f"  {status}: {name}" for name in some(names, 10)]
    if statuses.keys() & NEEDS_A_LOOK:
        news.append("  The sheet's notes say what to do about each.")
    facts = {
        "late": sum(bool(row.late) for row in rows),
        "with superseded work": sum(bool(row.superseded) for row in rows),
        "the same as another's": sum(bool(row.same_as) for row in rows),
    }
    if any(facts.values()):
        news.append("Of these: " + ", ".join(f"{n} {fact}" for fact, n in facts.items() if n))
    if tests := hardest(rows, ledger.manifest):
        news.append("The hardest test of each question:")
        news += [f"  {failed} of {tried} failed {q.name}: {case.label}" for failed, tried, q, case in tests]
    news.append(f"Feedback pages are in {ledger.folder / 'feedback'}")
    written = {question.name for question in ledger.manifest.written}
    for marker in ledger.markers or [""]:
        path, share = share_of(marker, rows, ledger)
        waiting = [
            row for row in share if row.status not in FINAL and written - (row.marks.keys() - row.to_check)
        ]
        if waiting:
            news.append(f"{len(waiting)} to mark in {path}")
