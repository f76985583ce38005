"""What the paper fixes about LeNet-5: its layers, Table I and the prototypes of Figure 3."""

import numpy as np

from lenetbook.arrays import Array
from lenetbook.sizes import RBF, Conv, Dense, Layer, Subsample


def _marks(picture: str, mark: str) -> Array:
    """True wherever a picture in text has the mark."""
    return np.array([list(line.replace(" ", "")) for line in picture.strip().splitlines()]) == mark


# (6, 16): TABLE_I[i, j] says whether C3's map j reads S2's map i.
TABLE_I = _marks(
    """
    X . . . X X X . . X X X X . X X
    X X . . . X X X . . X X X X . X
    X X X . . . X X X . . X . X X X
    . X X X . . X X X X . . X . X X
    . . X X X . . X X X X . X X . X
    . . . X X X . . X X X X . X X X
    """,
    "X",
)

_INK = _marks(
    """
    .#####.  ...##..  .#####.  #######  .#####.  .#####.  ..####.  #######  .#####.  .#####.
    .......  ..###..  .......  .....##  .......  .......  .##....  .....##  ##...##  ##..###
    ..###..  .####..  .#####.  ....##.  .......  #######  ##.....  .....##  ##...##  ##...##
    .##.##.  ...##..  ##...##  ...##..  .##..##  ##.....  ##.....  ....##.  ##...##  ##...##
    ##...##  ...##..  #....##  ..####.  .##..##  ##.....  ######.  ...##..  .#####.  ##..###
    ##...##  ...##..  ....##.  .....##  ###..##  .####..  ###..##  ...##..  ##...##  .######
    ##...##  ...##..  ..###..  .....##  ##...##  ..####.  ##...##  ..##...  ##...##  .....##
    ##...##  ...##..  .##....  .....##  ##...##  .....##  ##...##  ..##...  ##...##  .....##
    .##.##.  ...##..  ##.....  ##...##  ##..###  ##...##  ###..##  ..##...  ##...##  ....##.
    ..###..  .######  #######  .#####.  .######  .#####.  .#####.  ..##...  .#####.  .####..
    .......  .......  .......  .......  .....##  .......  .......  .......  .......  .......
    .......  .......  .......  .......  .....##  .......  .......  .......  .......  .......
    """,
    "#",
)

# (10, 84): each digit's picture, 12 rows of 7, with +1 for ink and -1 for background.
PROTOTYPES = np.where(_INK, 1, -1).astype(np.float32).reshape(12, 10, 7).swapaxes(0, 1).reshape(10, 84)

TABLE_I.flags.writeable = PROTOTYPES.flags.writeable = False

INPUT_SHAPE = (1, 32, 32)
STACK: tuple[Layer, ...] = (
    Conv(6, kernel=5, name="C1"),
    Subsample(name="S2"),
    Conv(16, kernel=5, table=TABLE_I, name="C3"),
    Subsample(name="S4"),
    Conv(120, kernel=5, name="C5"),
    Dense(84, name="F6"),
    RBF(10, name="output"),
)

# The six layers that learn, and their weights in PyTorch's shapes. Each map or unit also has a bias.
WEIGHT_SHAPES = {
    "C1": (6, 1, 5, 5),
    "S2": (6,),
    "C3": (16, 6, 5, 5),
    "S4": (16,),
    "C5": (120, 16, 5, 5),
    "F6": (84, 120),
}
LAYERS = tuple(WEIGHT_SHAPES)
PARAMETER_SHAPES = {
    f"{layer}.{kind}": shape if kind == "weight" else shape[:1]
    for layer, shape in WEIGHT_SHAPES.items()
    for kind in ("weight", "bias")
}

# C3.weight has room for all 96 kernels. Multiplying by this keeps the 36 absent ones at zero.
C3_MASK = TABLE_I.T[:, :, None, None]
