"""The sharpness and the step limit, from any framework's Hessian products."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from . import _native
from ._native import InputError
from ._network import Array


@dataclass
class Curvature:
    """A loss at one set of weights, which are flattened to one vector."""

    size: int
    product: Callable[[Array], Array]
    losses: dict[str, float] = field(default_factory=dict)  # a lone term has the name ""
    term_product: Callable[[str, Array], Array] | None = None


@dataclass
class Steps:
    """What an optimizer does to each weight.

    On all points it is stable while the top eigenvalue of gains·(H + decay) is under 1. Without
    `gains` its limit is unknown.
    """

    name: str
    step_size: float = np.nan
    gains: Array | None = None
    divisors: Array | None = None  # of the gradient, if it is adaptive
    decay: Array | float = 0.0
    training: dict[str, Any] = field(default_factory=dict)  # the nearest in an experiment


def terms_of(value: Any, is_array: Callable[[Any], bool]) -> dict[str, Any]:
    """What a user's closure has returned, by term."""
    named = isinstance(value, Mapping)
    terms = {str(name): term for name, term in value.items()} if named else {"": value}
    if not terms:
        raise InputError("the loss is a dict without terms")
    for name, term in terms.items():
        what = f"the loss's term {name}" if named else "the loss"
        if not is_array(term):
            raise InputError(
                f"{what} is a {type(term).__name__}, which has no gradient; return the tensor "
                "itself, without .item() or float()"
            )
        if int(np.prod(term.shape)) != 1:
            raise InputError(f"{what} has the shape {tuple(term.shape)}, but must be one number; take its mean")
    return terms


class Eigensolver:
    """Keeps each search's last direction, from which the next one starts."""

    def __init__(self) -> None:
        self._directions: dict[str, Array] = {}

    def _top(self, name: str, curvature: Curvature, scales: Array, decay: Array | float = 0.0) -> tuple[float, Array]:
        roots = np.sqrt(scales)

        def product(vector: Array) -> Array:
            return roots * (curvature.product(roots * vector) + decay * roots * vector)

        value, self._directions[name] = _native.top_eigenpair(
            product, curvature.size, self._directions.get(name, np.empty(0))
        )
        return value, roots * self._directions[name]

    def measure(self, curvature: Curvature, steps: Steps, sharpness: float | None = None) -> dict[str, float]:
        gains = steps.gains
        # A frozen weight adds nothing to the sharpness.
        trained: Array = np.ones(curvature.size) if gains is None or not gains.any() else (gains > 0).astype(np.float64)
        direction = np.zeros(curvature.size)
        if sharpness is None:
            sharpness, direction = self._top("plain", curvature, trained)
        preconditioned, ratio = np.nan, np.nan
        if gains is not None:
            preconditioned, scales = sharpness, trained
            if steps.divisors is not None:
                scales = trained / steps.divisors
                preconditioned, direction = self._top("preconditioned", curvature, scales)
            factors = gains[trained > 0] / scales[trained > 0]
            if np.ptp(factors) <= 1e-4 * factors[0] and not np.any(steps.decay):
                ratio = factors[0] * preconditioned
            else:
                ratio, direction = self._top("limit", curvature, gains, steps.decay)
        row = {"sharpness": sharpness, "preconditioned_sharpness": preconditioned, "limit_ratio": ratio}
        if curvature.term_product is not None and "" not in curvature.losses:
            parts = {name: float(direction @ curvature.term_product(name, direction)) for name in curvature.losses}
            for name, loss in curvature.losses.items():
                row[f"loss[{name}]"] = loss
                row[f"share[{name}]"] = parts[name] / (sum(parts.values()) or np.nan)
        return {name: float(value) for name, value in row.items()}
