"""The `lenetbook` command.

Each module in COMMANDS has `register(subparsers)`, which adds its subcommands and gives each a
`handler` with `set_defaults`. A handler takes the parsed arguments and returns an exit status, or
None for success. It imports what it needs itself, and reports bad input as ValueError or OSError.
"""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from lenetbook import console

COMMANDS = ["training", "predict", "notebooks", "assignments", "coursework"]


def main(argv: Sequence[str] | None = None) -> int:
    console.escape_unprintable()
    command = next(iter(sys.argv[1:] if argv is None else argv), None)
    parser = argparse.ArgumentParser(prog="lenetbook", description="From Perceptron to LeNet-5.")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in sorted(COMMANDS, key=lambda name: name != command):  # import no more than it takes
        import_module(f"lenetbook.cli.{name}").register(subparsers)
        if command in subparsers.choices:
            break
    args = parser.parse_args(argv)
    try:
        return args.handler(args) or 0
    except (ValueError, OSError) as error:
        print(f"lenetbook: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("lenetbook: interrupted", file=sys.stderr)
        return 130
