"""The files that ship with the book: MNIST, trained weights and recorded curves."""

from pathlib import Path


def path(name: str) -> Path:
    """Where the file `name`, such as "weights/paper.npz", is. The browser replaces this with a fetch."""
    return Path(__file__).parent / name
