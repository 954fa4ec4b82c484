"""A problem with a network's weights, and the ways to name a problem."""

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import tomli_w
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._native import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Array = NDArray[np.float64]
Settings = Mapping[str, Any] | None


class Network:
    """An experiment with weights. Any command takes it in place of a name, and starts there."""

    def __init__(self, model: _native.Model) -> None:
        self._model = model

    def __repr__(self) -> str:
        return f"<pinnscope.Network with {self.parameters.size} parameters>"

    def __call__(self, points: ArrayLike, formula: str | Sequence[str] | None = None) -> Array:
        """Evaluates the unknowns, or formulas of them such as "u_xx" or "sqrt(u^2 + v^2)".

        The last axis of `points` has the coordinates, in the order of `domain`; with one
        coordinate it may be left out. One formula gives a value per point. A list of them, or a
        system's unknowns, gives one more axis.
        """
        if formula is None:
            formula = self.unknowns if len(self.unknowns) > 1 else self.unknowns[0]
        rows, shape = self._rows(points)
        if isinstance(formula, str):
            return self._model.values([formula], rows, False).reshape(shape)
        return self._model.values(list(formula), rows, False).reshape(*shape, len(formula))

    def inputs(self, points: ArrayLike) -> Array:
        """What the first layer sees at these points: the features, or the scaled coordinates."""
        rows, shape = self._rows(points)
        return self._model.inputs(rows).reshape(*shape, -1)

    @property
    def domain(self) -> dict[str, tuple[float, float]]:
        """The bounds of each coordinate."""
        return self._model.domain()

    @property
    def unknowns(self) -> list[str]:
        """Their names, in the order of the network's outputs."""
        return self._model.unknowns()

    @property
    def parameters(self) -> Array:
        """All weights as one vector, in PyTorch's order, and then the inferred coefficients."""
        return self._model.parameters()

    @property
    def loss(self) -> float:
        """The loss over all of the problem's points, in double precision."""
        return self._model.loss()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes an experiment file that starts at these weights, for the window or the commands."""
        self._model.save(path)

    def plot(self, *formulas: str) -> "Figure":
        """Draws each unknown, or each of these formulas, with matplotlib."""
        from ._plots import draw_network

        return draw_network(self._model, formulas or self.unknowns, [])

    def _rows(self, points: ArrayLike) -> tuple[Array, tuple[int, ...]]:
        array = numbers(points, "the points")
        if array.ndim == 0 or len(self.domain) == 1 and (array.ndim == 1 or array.shape[-1] != 1):
            array = array[..., None]
        if array.size == 0:
            raise InputError("there are no points")
        return array.reshape(-1, array.shape[-1]), array.shape[:-1]


Problem = str | os.PathLike[str] | Mapping[str, Any] | Network


def numbers(values: Any, what: str) -> Array:
    """A copy in double precision, of an array of NumPy, PyTorch or JAX."""
    if hasattr(values, "detach"):
        values = values.detach().cpu().double()
    try:
        return np.asarray(values).astype(np.float64, casting="same_kind")
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} must be an array of real numbers: {error}") from None


def _plain(value: Any, key: str) -> Any:
    if isinstance(value, Mapping):
        return {str(name): _plain(item, str(name)) for name, item in value.items()}
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, (list, tuple, range)):
        return [_plain(item, key) for item in value]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, (str, int, float)):
        return value
    raise InputError(f"{key} is {value!r}, but must be a number, a text, a list or a dict")


def toml_of(tables: Mapping[str, Any]) -> str:
    return tomli_w.dumps(_plain(tables, ""))


def overrides_of(settings: Settings) -> list[str]:
    if settings is None:
        return []
    if not isinstance(settings, Mapping):
        raise InputError(f"the settings are {settings!r}, but must be a dict by dotted key")
    overrides = []
    for key, value in settings.items():
        for part in reversed(str(key).split(".")):
            value = {part: value}
        overrides += _native.overrides_in(toml_of({"set": value}))
    return overrides


def load(problem: Problem, settings: Settings = None) -> Network:
    """Reads a problem, and gives its network at the start.

    `problem` is a built-in name, a path, a dict with the tables of an experiment file, or a
    `Network`. `settings` overrides keys as --set does: {"training.steps": 200}.
    """
    overrides = overrides_of(settings)
    if isinstance(problem, Network):
        return Network(problem._model.with_overrides(overrides))
    if isinstance(problem, Mapping):
        if network := getattr(problem, "network", None):  # a Result
            return load(network, settings)
        return Network(_native.Model.parse(toml_of(problem), overrides))
    if isinstance(problem, (str, os.PathLike)):
        return Network(_native.Model.load(os.fspath(problem), overrides))
    raise InputError(f"a problem is a name, a path, a dict or a Network, not {type(problem).__name__}")
