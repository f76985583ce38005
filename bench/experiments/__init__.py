"""The experiments that `python -m bench.record` runs. See docs/experiments.md."""
