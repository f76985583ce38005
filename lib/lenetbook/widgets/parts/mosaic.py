"""Many maps as the tiles of one picture, which is much cheaper to draw than a picture for each."""

import numpy as np

from lenetbook.widgets.parts.grid import heatmap
from lenetbook.widgets.parts.markup import tag


def tiled(maps: np.ndarray, columns: int) -> np.ndarray:
    """(maps, H, W) as one array, `columns` maps across. Zeros fill up the last row."""
    count, height, width = maps.shape
    rows = -(-count // columns)
    tiles = np.zeros((rows * columns, height, width), maps.dtype)
    tiles[:count] = maps
    return tiles.reshape(rows, columns, height, width).swapaxes(1, 2).reshape(rows * height, -1)


def mosaic(
    maps: np.ndarray,
    columns: int,
    label: str,
    *over: str,
    width: float = 168,
    limit: float | None = None,
) -> str:
    """A heatmap of the tiled maps, with thin lines between them."""
    values = tiled(maps, columns)
    (down, across), (tile_down, tile_across) = values.shape, maps.shape[1:]
    path = "".join(f"M{x} 0v{down}" for x in range(tile_across, across, tile_across))
    path += "".join(f"M0 {y}h{across}" for y in range(tile_down, down, tile_down))
    lines = tag("path", d=path or None, stroke="var(--line)", vector_effect="non-scaling-stroke")
    return heatmap(values, label, lines, *over, width=width, limit=limit)
