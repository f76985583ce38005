"""The network and the recipe that `lenetbook train` uses for a data set. docs/data.md gives the rules."""

from dataclasses import fields, replace

from lenetbook import RBF, Conv, Dense, Dropout, Layer, LeNet5, MaxPool, Network, ReLU
from lenetbook.arrays import Shape
from lenetbook.curvature import has_curvature
from lenetbook.datasets import DataSet
from lenetbook.datasets.classes import DIGITS, names_of
from lenetbook.distort import MODERN
from lenetbook.losses import CROSS_ENTROPY, Loss
from lenetbook.recipes import RECIPES, ModernRecipe, MuonRecipe, Recipe, usual

FEW = 1000  # digits: the paper's 20 passes over fewer are too few steps
MANY = 20_000  # images: a smaller set gains from distortion, and can make a trained network forget
GENTLE = 0.0002  # so it is fine-tuned at this rate


def network_for(
    data: DataSet, recipe: Recipe | None, is_idx: bool, seed: int
) -> tuple[Network, Recipe | None]:
    """For 28x28 digits, the recipe's own network, and the paper's by default; or else a design to fit."""
    is_expected = is_idx or recipe or (data.names == DIGITS and len(data.labels) >= FEW)
    if data.shape == (1, 28, 28) and set(data.names) <= set(DIGITS) and is_expected:
        recipe = recipe or RECIPES["paper"]
        return recipe.network(seed), recipe
    if len(data.names) < 2:
        raise ValueError(f"the data has only the class {data.names[0]}, and training needs two")
    net = design(data.shape, len(data.names), seed)
    net.info["classes"] = data.names
    return net, recipe


def design(shape: Shape, classes: int, seed: int) -> Network:
    """Convolutions that halve the maps until they are at most 8 a side, and then two dense layers."""
    layers: list[Layer] = []
    side = max(shape[1:])
    for maps in (16, 32, *[48] * 10):
        if side > 48:  # a stride costs a quarter as much as pooling
            layers += [Conv(maps, 3, stride=2, padding=1), ReLU()]
        else:
            layers += [Conv(maps, 3, padding=1), MaxPool(2, ceil_mode=True), ReLU()]
        if (side := -(-side // 2)) <= 8:
            break
    return Network(shape, [*layers, Dense(128), ReLU(), Dropout(0.2), Dense(classes)], seed)


def with_classes(net: Network, names: list[str], seed: int) -> Network:
    """`net` itself if it knows these classes; otherwise one with its weights, and a new last layer."""
    if set(names) <= set(names_of(net)):
        return net
    if len(names) != net.classes:
        last = net.stages[-1]
        if not isinstance(last.layer, Dense | RBF):
            raise ValueError(
                f"the network has {net.classes} outputs and the data {len(names)} classes, and only a last "
                "layer that is dense or RBF can be replaced"
            )
        layer = type(last.layer)(len(names), name=last.layer.name)
        new = Network(net.shape, [layer if each is last.layer else each for each in net.layers], seed)
        new.params |= {key: value for key, value in net.params.items() if key not in last.keys.values()}
        new.reader, net = net.reader, new
    net.info = {"classes": names}  # what it says of its training is no longer true
    return net


def named(name: str) -> Recipe:
    if name not in RECIPES:
        raise ValueError(f"there is no recipe {name!r}; choose from {', '.join(RECIPES)}")
    return RECIPES[name]


def recipe_for(net: Network, asked: Recipe | None, examples: int, is_writing: bool) -> Recipe:
    """The one asked for, fitted to the network; or else the settings of `train.fit`."""
    has_room = min(net.shape[1:], default=0) >= 16  # the distortions move a pixel or two
    if asked is None:
        distortion = MODERN if is_writing and has_room and examples < MANY else None
        is_tuning = net.info.get("status") == "finished" and examples < MANY
        return usual(examples, rate=GENTLE if is_tuning else None, distortion=distortion)
    asked = asked if has_room else replace(asked, distortion=None)
    if isinstance(asked, MuonRecipe):
        return _for_outputs(asked, net.loss)
    if not has_curvature(net):
        raise ValueError(
            f"the recipe {asked.name} is for LeNet-5, which reads 28x28 grey images of the classes 0 to 9; "
            "leave out --recipe, or choose fast, best or modern"
        )
    return asked


def _for_outputs(recipe: MuonRecipe, natural: Loss) -> MuonRecipe:
    """The same settings, with the loss that suits a network's outputs: penalties, scores or neither."""
    if natural.penalties:
        return ModernRecipe(**vars(recipe))
    recipe = MuonRecipe(**{field.name: getattr(recipe, field.name) for field in fields(MuonRecipe)})
    return recipe if natural == CROSS_ENTROPY else replace(recipe, smoothing=0.0)


def describe(net: Network) -> str:
    layers = "LeNet-5" if isinstance(net, LeNet5) else repr(net)
    return f"{layers}, with {net.summary().parameters:,} parameters"
