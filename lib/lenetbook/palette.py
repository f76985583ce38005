"""The book's colours. Each means one thing, in every widget and figure."""

POSITIVE = "#e8710a"  # orange
NEGATIVE = "#2a7de1"  # blue; zero is the page's own background, light or dark
HIGHLIGHT = "#00a067"  # green: the thing being worked out
NEUTRAL = "#868b94"

# Curves that only need telling apart.
SERIES = (NEGATIVE, POSITIVE, HIGHLIGHT, "#c45ba0", NEUTRAL, "#a68a00")
