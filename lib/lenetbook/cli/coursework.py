"""`lenetbook assignments` and `lenetbook grade`."""

from argparse import Namespace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

GRADING_EXTRA = ("otter", "psutil", "latex2mathml", "mdit_py_plugins")


def register(subparsers: Any) -> None:
    parser = subparsers.add_parser("assignments", help="make student notebooks, autograders and the quiz")
    add = parser.add_argument
    add("sources", type=Path, metavar="SOURCES", help="the assignments folder, or one .md file in it")
    add("out", type=Path, metavar="OUT", help="the folder to write")
    add("--seed", type=int, default=0, help="decides the numbers and the hidden cases (default: 0, public)")
    add("--wheel", metavar="URL", help="where a notebook installs the library from, if it is missing")
    add("--no-verify", action="store_true", help="do not grade each solution to confirm its full marks")
    parser.set_defaults(handler=assignments)

    parser = subparsers.add_parser("grade", help="grade a class's notebooks")
    add = parser.add_argument
    add("autograder", type=Path, metavar="AUTOGRADER.zip", help="made by `lenetbook assignments`")
    add("folder", type=Path, metavar="FOLDER", help="the submissions: a folder, a zip or one notebook")
    add("--out", type=Path, default=Path("grades.csv"), metavar="FILE", help="default: grades.csv")
    add("--jobs", type=int, metavar="N", help="submissions at once (default: one for each core, up to 8)")
    add("--seconds", type=float, default=30, help="processor time for one statement or test (default: 30)")
    add("--memory", type=int, default=2048, metavar="MB", help="for one submission (default: 2048)")
    add("--no-sandbox", action="store_true", help="for trusted submissions only: they can touch your files")
    parser.set_defaults(handler=grade)


def _require_extra() -> None:
    if missing := [name for name in GRADING_EXTRA if find_spec(name) is None]:
        raise OSError(f'{missing[0]} is missing; in the book\'s folder, run: pip install ".[grading]"')


def assignments(args: Namespace) -> None:
    if args.seed < 0:
        raise ValueError("--seed must be 0 or more")
    _require_extra()
    from lenetbook.book.notebook import setup_cell
    from lenetbook.coursework.course import write_course

    install = setup_cell(args.wheel, {"plots": "matplotlib"}) if args.wheel else None
    names = write_course(args.sources, args.out, args.seed, install, verify=not args.no_verify)
    print(f"Made {', '.join(names)}.")
    print(f"Hand out only {args.out / 'student'}. The quiz is {args.out / 'quiz' / 'quiz.html'}.")
    if args.seed == 0:
        print("This is the public edition, as on the website. For your own numbers, give a --seed.")


def grade(args: Namespace) -> None:
    if not args.seconds > 0 or args.memory < 512 or (args.jobs is not None and args.jobs < 1):
        raise ValueError("--seconds must be above 0, --memory 512 or more, and --jobs 1 or more")
    _require_extra()
    from lenetbook.coursework.grading import default_jobs, files_folder, grade_class
    from lenetbook.coursework.supervisor import Limits

    limits = Limits(args.seconds, args.memory, sandboxed=not args.no_sandbox)
    statuses = grade_class(args.autograder, args.folder, args.out, limits, args.jobs or default_jobs())
    print(f"Wrote {args.out}: " + ", ".join(f"{count} {status}" for status, count in statuses.most_common()))
    print(f"Feedback pages are in {files_folder(args.out) / 'feedback'}")
    if statuses["to mark"]:
        print(f"Mark the answers in {files_folder(args.out) / 'written.html'}, then run this again")
