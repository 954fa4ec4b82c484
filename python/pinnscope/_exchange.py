"""Networks to and from PyTorch and JAX."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._native import InputError, Model
from ._network import Array, Network, Problem, Settings, load, numbers

Layers = list[tuple[Array, Array]]  # weights as units × inputs, and biases
Boundary = Sequence[ArrayLike | None]
Inferred = Mapping[str, Any] | None

_TORCH_ACTIVATIONS = {"Tanh": "tanh", "Sigmoid": "sigmoid", "SiLU": "silu", "GELU": "gelu"}
_ACTIVATIONS = [*_TORCH_ACTIVATIONS.values(), "sin"]


def stated(problem: Problem, settings: Settings) -> Network:
    """As `load`, but refuses a domain that is written in another order than a network takes."""
    network = load(problem, settings)
    names, written = list(network.domain), []
    if isinstance(problem, Mapping):
        written = list(problem.get("problem", {}).get("domain", {}))
    elif isinstance(problem, (str, os.PathLike)) and os.path.isfile(problem):
        with open(problem, encoding="utf-8", errors="replace") as file:
            text = re.sub("#.*", "", file.read())
        keys = re.findall(r"(\w+)\W?\s*=\s*\[", text.partition("domain")[2])
        written = list(dict.fromkeys(key for key in keys if key in names))
    if sorted(written) == sorted(names) and written != names:
        raise InputError(
            f"the domain is written as ({', '.join(written)}), but the inputs of a network are "
            f"({', '.join(names)}) here. Write it in that order, and put the columns of the points "
            "and the first layer's weights in that order too"
        )
    return network


def _start(problem: Problem, settings: Settings, inferred: Inferred) -> Model:
    """The problem, with the source's present value of each coefficient as its guess."""
    network = stated(problem, settings)
    values = {name: numbers(value, name) for name, value in (inferred or {}).items()}
    if any(value.size != 1 for value in values.values()):
        raise InputError("each entry of inferred must be one number")
    model = load(network, {f"problem.infer.{name}": value.item() for name, value in values.items()})._model
    if len(values) != len(model.coefficients()):
        raise InputError(
            f"the problem infers {', '.join(model.coefficients())}, and the sharpness depends on "
            "the present value of each; give them as inferred={name: value}"
        )
    return model


def _with_points(network: Network, points: ArrayLike | None, boundary: Boundary) -> Network:
    model = network._model
    rows = network._rows(points)[0] if points is not None else np.empty((0, 0))
    if rows.shape[1] == len(network.domain):
        for column, (name, (low, high)) in zip(rows.T, network.domain.items()):
            if max(low - column.min(), column.max() - high) > 1e-3 * (high - low):
                raise InputError(
                    f"the points have {name} from {column.min():.4g} to {column.max():.4g}, but the "
                    f"domain from {low:.4g} to {high:.4g}; their columns must be "
                    f"({', '.join(network.domain)}), in the domain's units"
                )
    for term, given in enumerate([points, *boundary]):
        if given is not None:
            model = model.with_points(term, network._rows(given)[0])
    return Network(model)


def _probes(network: Network) -> Array:
    low, high = np.array(list(network.domain.values())).T
    # Exact in single precision too, so that both sides see the same points.
    points = np.random.default_rng(0).uniform(low, high, (64, len(low))).astype(np.float32)
    return points.astype(np.float64)


def _mismatch(ours: Array, theirs: Any, double: bool) -> str:
    """How the two differ, or "" if only by the source's rounding."""
    values = numbers(theirs, "the function's result")
    ours = ours.reshape(len(ours), -1)
    if values.shape != ours.shape and (values.shape, ours.shape[1]) != ((len(ours),), 1):
        return f"it gives the shape {values.shape} where {ours.shape} is expected"
    gap, size = np.abs(values.reshape(ours.shape) - ours).max(), np.abs(ours).max()
    if gap <= (1e-9 if double else 1e-4) * size:
        return ""
    return f"they differ by up to {gap:.3g} at random points, on values of up to {size:.3g}"


def _refusal(mismatch: str) -> InputError:
    return InputError(
        f"the source is another function than its weights give here: {mismatch}. Check the "
        "activation, the order of the layers and of the coordinates, and state any transform, "
        "features or normalizing under [network]. If those are outside the source, give the whole, "
        "from the coordinates to the unknowns, as `function`"
    )


def with_layers(
    model: Model, layers: Sequence[tuple[ArrayLike, ArrayLike | None]], activation: str
) -> Network:
    dense: Layers = []
    for number, layer in enumerate(layers, 1):
        if not isinstance(layer, (tuple, list)) or len(layer) != 2:
            raise InputError(f"layer {number} must be a pair (W, b), not {type(layer).__name__}")
        weights = numbers(layer[0], f"W of layer {number}")
        biases = numbers([] if layer[1] is None else layer[1], f"b of layer {number}")
        if weights.ndim != 2 or biases.ndim != 1:
            raise InputError(
                f"layer {number} has the shapes {weights.shape} and {biases.shape}, but must be "
                "(W, b) with W as (inputs, units) and b as (units,)"
            )
        dense.append((weights.T, biases))
    return Network(model.with_layers(dense, activation))


def from_layers(
    layers: Sequence[tuple[ArrayLike, ArrayLike | None]],
    problem: Problem,
    settings: Settings = None,
    *,
    activation: str = "tanh",
    function: Callable[[Array], Any] | None = None,
    points: ArrayLike | None = None,
    boundary: Boundary = (),
    inferred: Inferred = None,
) -> Network:
    """Takes a network as JAX keeps it: a list of (W, b), each layer being x @ W + b.

    `problem` is as for `load`, and states any output transform. `function` is required: it is the
    source's own, from points (n, coordinates) to the unknowns (n, unknowns), and a network that does
    not agree with it at random points is refused. `points` are your collocation points, and
    `boundary` has those of each boundary block, or None to keep a block's own. `inferred` has the
    present value of each coefficient that the problem infers.
    """
    network = with_layers(_start(problem, settings, inferred), layers, activation)
    if function is None:
        raise InputError(
            "from_layers needs `function`, your own map from points to the unknowns, since the "
            "weights alone do not say which function they are"
        )
    probes = _probes(network)
    theirs = function(probes)
    double = all(np.asarray(array).dtype == np.float64 for array in (theirs, layers[0][0]))
    if mismatch := _mismatch(network(probes), theirs, double):
        raise _refusal(mismatch)
    return _with_points(network, points, boundary)


def _linears(module: Any, inferred: Inferred) -> list[Any]:
    """The Linear layers, if their weights and `inferred` are just what the module trains."""
    import torch

    if not isinstance(module, torch.nn.Module):
        raise InputError(f"the module must be a torch.nn.Module, not {type(module).__name__}")
    names = {id(value): name for name, value in module.named_parameters()}
    left = {id(value) for value in module.parameters()} - {id(each) for each in (inferred or {}).values()}
    linears = []

    def refuse(cause: str) -> InputError:
        return InputError(f"the module's sharpness would not be that of its Linear layers: {cause}")

    for name, part in module.named_modules():
        kind = type(part).__name__
        if "BatchNorm" in kind or "Dropout" in kind and getattr(part, "p", 1) > 0:
            raise refuse(f"{name} is a {kind}, which is another function in each step of training")
        if not isinstance(part, torch.nn.Linear):
            continue
        linears.append(part)
        for value in (each for each in (part.weight, part.bias) if each is not None):
            if id(value) not in names:
                raise refuse(f"layer {name} computes its weights from others, as under weight_norm")
            if id(value) not in left:
                raise refuse(f"{names[id(value)]} is tied to layer {name}")
            if not value.requires_grad:
                raise refuse(f"{names[id(value)]} is frozen")
            left.remove(id(value))
    if trained := [name for name, value in module.named_parameters() if id(value) in left and value.requires_grad]:
        raise refuse(
            f"it also trains {', '.join(trained)}. If that is a coefficient under problem.infer, "
            "give the parameter itself as inferred={name: parameter}"
        )
    return linears


def trained_in_order(module: Any, inferred: Inferred) -> list[Any]:
    """The module's parameters, as a network made from it has them."""
    import torch

    weights = [each for linear in _linears(module, inferred) for each in (linear.weight, linear.bias) if each is not None]
    return weights + [torch.as_tensor(value) for _, value in sorted((inferred or {}).items())]


def _slope_mismatch(
    linears: list[Any], theirs: Any, ours: Callable[[Layers], Array], dense: Layers, double: bool
) -> str:
    """Holds the source's own gradient against a difference of ours, in a random direction."""
    import torch

    random = np.random.default_rng(0)
    mix = random.normal(size=theirs.numel())
    trained = [each for linear in linears for each in (linear.weight, linear.bias) if each is not None]
    if not theirs.requires_grad:
        return "its result has no gradient"
    total = theirs.reshape(-1) @ torch.as_tensor(mix).to(theirs)
    parts = torch.autograd.grad(total, trained, allow_unused=True)
    gradient = np.concatenate(
        [numbers(0 * of if part is None else part, "a gradient").ravel() for part, of in zip(parts, trained)]
    )
    # In proportion to the weights, which may be tiny where they undo the units of the inputs.
    moves = [
        [random.normal(size=each.shape) * np.where(each == 0, 1e-3, np.abs(each)) for each in layer]
        for layer in dense
    ]
    products = gradient * np.concatenate([each.ravel() for layer in moves for each in layer])
    step = 1e-6
    ahead, behind = (
        ours([(w + by * dw, b + by * db) for (w, b), (dw, db) in zip(dense, moves)]).ravel()
        for by in (step, -step)
    )
    slope, own = mix @ (ahead - behind) / (2 * step), products.sum()
    rounding = 1e-14 * np.linalg.norm(ahead) / step
    if abs(slope - own) <= (1e-5 if double else 1e-3) * np.linalg.norm(products) + rounding:
        return ""
    return f"the values agree, but a slope by the weights is {own:.4g} there and {slope:.4g} here"


def from_torch(
    module: Any,
    problem: Problem,
    settings: Settings = None,
    *,
    function: Callable[[Any], Any] | None = None,
    points: ArrayLike | None = None,
    boundary: Boundary = (),
    inferred: Inferred = None,
) -> Network:
    """Takes a PyTorch module that trains a stack of Linear layers, and nothing else but `inferred`.

    The activation is found by comparing values and a gradient at random points, and a module that
    matches with none is refused. The module takes the coordinates, and may leave out the transform
    that `problem` states. If features or normalizing are outside it, pass the whole as `function`.
    The rest is as for `from_layers`.
    """
    import torch

    linears = _linears(module, inferred)
    dense = [
        (numbers(each.weight, "weights"), numbers([] if each.bias is None else each.bias, "biases"))
        for each in linears
    ]
    start = _start(problem, settings, inferred)
    named = [_TORCH_ACTIVATIONS.get(type(each).__name__) for each in module.modules()]
    mismatches = []
    for activation in sorted(_ACTIVATIONS, key=lambda name: name not in named):
        network = Network(start.with_layers(dense, activation))
        probes, like = _probes(network), linears[0].weight
        double = like.dtype == torch.float64

        def whole(layers: Layers) -> Array:
            return Network(start.with_layers(layers, activation))(probes)

        def bare(layers: Layers) -> Array:
            return numbers(_stack(layers, activation)(torch.as_tensor(probes)), "the outputs")

        # Nothing would show whether a bare stack is fed the coordinates or the problem's inputs.
        may_be_bare = function is None and np.array_equal(network.inputs(probes), probes)
        for ours in [whole, bare] if may_be_bare else [whole]:
            with torch.enable_grad():
                try:
                    theirs = (function or module)(torch.as_tensor(probes).to(like))
                except RuntimeError as error:
                    raise _refusal(f"it fails on inputs of the shape {probes.shape} ({error})") from None
                mismatches.append(_mismatch(ours(dense), theirs, double))
                if mismatches[-1]:
                    continue
                mismatches.insert(0, _slope_mismatch(linears, torch.as_tensor(theirs), ours, dense, double))
            if not mismatches[0]:
                return _with_points(network, points, boundary)
    raise _refusal(mismatches[0])


def _stack(layers: Layers, activation: str) -> Any:
    import torch

    from ._sine import Sine

    kinds = {name: getattr(torch.nn, kind) for kind, name in _TORCH_ACTIVATIONS.items()}
    modules = []
    for weights, biases in layers:
        # Without drawing weights, which would move the caller's random numbers on.
        linear = torch.nn.utils.skip_init(
            torch.nn.Linear, weights.shape[1], weights.shape[0], biases.size > 0, dtype=torch.float64
        )
        linear.weight.data.copy_(torch.as_tensor(weights))
        if biases.size > 0:
            linear.bias.data.copy_(torch.as_tensor(biases))
        modules += [linear, kinds.get(activation, Sine)()]
    return torch.nn.Sequential(*modules[:-1])


def to_torch(network: Problem) -> Any:
    """A torch.nn.Sequential in double precision, from the coordinates to the unknowns.

    Scaling is folded into its first and last layers. With a transform it gives that formula's
    `net`, and with features it takes `network.inputs(points)`.
    """
    model = load(network)._model
    layers = model.layers()
    if not model.has_features():
        low, high = np.array(list(model.domain().values())).T
        first, last = model.inputs(np.array([low, high]))
        slopes = (last - first) / (high - low)
        weights, biases = layers[0]
        layers[0] = (weights * slopes, biases + weights @ (first - slopes * low))
    return _stack(layers, model.activation())
