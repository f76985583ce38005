"""`lenetbook notebooks`."""

import argparse
from pathlib import Path
from typing import Any


def register(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "notebooks", help="write out the chapters (and a clone's assignments), keeping any that exist"
    )
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.set_defaults(handler=notebooks)


def notebooks(args: argparse.Namespace) -> None:
    from lenetbook.cli.copies import write_copies

    written, kept = write_copies(args.folder)
    print(f"Wrote {len(written)} notebooks to {args.folder}.")
    if kept:
        print(
            f"Kept your copies of the other {len(kept)}. For a fresh copy, rename yours and run this again."
        )
