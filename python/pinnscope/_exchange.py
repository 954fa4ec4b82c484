"""Networks to and from PyTorch and JAX."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._native import InputError
from ._network import Array, Network, Problem, Settings, load, numbers

Layers = list[tuple[Array, Array]]  # weights as units × inputs, and biases
Boundary = Sequence[ArrayLike | None]

_TORCH_ACTIVATIONS = {"Tanh": "tanh", "Sigmoid": "sigmoid", "SiLU": "silu", "GELU": "gelu"}
_ACTIVATIONS = [*_TORCH_ACTIVATIONS.values(), "sin"]


def _with_points(network: Network, points: ArrayLike | None, boundary: Boundary) -> Network:
    model = network._model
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
        "features or normalizing under [network]"
    )


def from_layers(
    layers: Sequence[tuple[ArrayLike, ArrayLike | None]],
    problem: Problem,
    settings: Settings = None,
    *,
    activation: str = "tanh",
    function: Callable[[Array], Any] | None = None,
    points: ArrayLike | None = None,
    boundary: Boundary = (),
) -> Network:
    """Takes a network as JAX keeps it: a list of (W, b), each layer being x @ W + b.

    `problem` is as for `load`, and states any output transform. `function` is the source's own,
    from points (n, coordinates) to the unknowns (n, unknowns). Give it: a network that does not
    agree with it at random points is refused. `points` are your collocation points, and `boundary`
    has those of each boundary block, or None to keep a block's own.
    """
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
    network = Network(load(problem, settings)._model.with_layers(dense, activation))
    if function is not None:
        probes = _probes(network)
        theirs = function(probes)
        double = all(np.asarray(array).dtype == np.float64 for array in (theirs, layers[0][0]))
        if mismatch := _mismatch(network(probes), theirs, double):
            raise _refusal(mismatch)
    return _with_points(network, points, boundary)


def from_torch(
    module: Any,
    problem: Problem,
    settings: Settings = None,
    *,
    function: Callable[[Any], Any] | None = None,
    points: ArrayLike | None = None,
    boundary: Boundary = (),
) -> Network:
    """Takes a PyTorch module whose parameters are a stack of Linear layers.

    The activation is found by comparing outputs at random points, and a module that matches with
    none is refused. The module may be the bare stack, or include the transform that `problem`
    states. If the transform is outside it, pass the whole as `function`, and that is checked too.
    The rest is as for `from_layers`.
    """
    import torch

    if not isinstance(module, torch.nn.Module):
        raise InputError(f"the module must be a torch.nn.Module, not {type(module).__name__}")
    linears = [each for each in module.modules() if isinstance(each, torch.nn.Linear)]
    dense = [
        (numbers(each.weight, "weights"), numbers([] if each.bias is None else each.bias, "biases"))
        for each in linears
    ]
    start = load(problem, settings)._model
    named = [_TORCH_ACTIVATIONS.get(type(each).__name__) for each in module.modules()]
    mismatches = []
    for activation in sorted(_ACTIVATIONS, key=lambda name: name not in named):
        network = Network(start.with_layers(dense, activation))
        probes, like = _probes(network), linears[0].weight
        trials = [(function or module, probes, network(probes))]
        with torch.no_grad():
            if function is None:
                inputs = network.inputs(probes)
                stack = _stack(dense, activation)(torch.as_tensor(inputs))
                trials.append((module, inputs, stack.numpy()))
            for source, given, ours in trials:
                try:
                    theirs = source(torch.as_tensor(given).to(like))
                except RuntimeError as error:
                    mismatches.append(f"it fails on inputs of the shape {given.shape} ({error})")
                    continue
                mismatches.append(_mismatch(ours, theirs, like.dtype == torch.float64))
                if not mismatches[-1]:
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
