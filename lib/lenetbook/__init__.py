"""The library of the book From Perceptron to LeNet-5."""

from typing import Any

from lenetbook import mnist, sizes
from lenetbook.lenet5 import LeNet5

__all__ = ["LeNet5", "mnist", "read_digit", "sizes"]


def __getattr__(name: str) -> Any:
    """Import read_digit on first use: most chapters never need it."""
    if name == "read_digit":
        from lenetbook.digits import read_digit

        return read_digit
    raise AttributeError(f"module 'lenetbook' has no attribute {name!r}")
