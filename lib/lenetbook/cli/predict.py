"""`lenetbook predict`."""

import sys
from argparse import Namespace
from glob import glob
from io import TextIOWrapper
from pathlib import Path
from typing import Any

from lenetbook.cli.training import open_weights
from lenetbook.digits import read_digit
from lenetbook.lenet5 import PRETRAINED


def register(subparsers: Any) -> None:
    parser = subparsers.add_parser("predict", help="read the digit in each picture")
    parser.add_argument("images", nargs="+", metavar="IMAGE", help="a picture of one digit")
    weights = f"a weights file, or {', '.join(PRETRAINED)} (default: best)"
    parser.add_argument("--weights", default="best", metavar="FILE", help=weights)
    parser.set_defaults(handler=predict)


def predict(args: Namespace) -> int:
    """One line for each picture. A refused one goes to stderr, and makes the exit status 1."""
    net = open_weights(args.weights)
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name that the console cannot spell
    status = 0
    for name in (name for pattern in args.images for name in _expand(pattern)):
        try:
            digit = net.predict(read_digit(name))
        except (ValueError, OSError) as error:
            print(f"{name}: {getattr(error, 'strerror', None) or error}", file=sys.stderr)
            status = 1
        else:
            print(f"{name}: {digit}", flush=True)
    return status


def _expand(pattern: str) -> list[str]:
    """Windows shells leave *.png to the program."""
    return [pattern] if Path(pattern).exists() else sorted(glob(pattern)) or [pattern]
