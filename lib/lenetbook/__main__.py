"""`python -m lenetbook` is the `lenetbook` command."""

import sys

from lenetbook.cli import main

sys.exit(main())
