"""Follows the sharpness and the step limits through the user's own training loop."""

import json
import math
import numbers
import os
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._curvature import Curvature, Eigensolver, Steps
from ._exchange import Boundary, from_layers, from_torch, stated, trained_in_order, with_layers
from ._jobs import waited_for
from ._native import InputError
from ._network import Array, Network, Problem, Settings

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_SAVED = 8
_LOG_FORMAT = 1
_USUAL_EVERY = 100
_TIME_SHARE = 0.15  # of the training's time, which leaves room for a measurement that takes longer
_AT_EDGE = (0.8, 1.1)  # of the limit


class Monitor:
    """Call it with the step after each `optimizer.step()`; it measures some of the steps.

    For any PyTorch model give `optimizer` and `loss`, a closure that returns the loss on all points
    or a dict of its terms. For JAX, `loss` is a function of the parameters and `optimizer` is
    optax's; call it as `monitor(step, parameters, state)`. Without `every`, the first measurement
    is the hundredth call's, and the next come as often as adds a seventh to the time.

    With a `problem` in place of `loss`, call it with the network too. It then also has the error and
    the limits of SGD, every 100 steps by default. `problem` and `settings` are as for `load`, and
    training.batch and training.momentum enter those limits. The other keywords go to `from_torch`
    or `from_layers`.
    """

    def __init__(
        self,
        problem: Problem | None = None,
        settings: Settings = None,
        *,
        optimizer: Any = None,
        loss: Callable[..., Any] | None = None,
        every: int | None = None,
        points: ArrayLike | None = None,
        boundary: Boundary = (),
        **keywords: Any,
    ) -> None:
        if every is not None and every < 1:
            raise InputError(f"every is {every}, but must be at least 1")
        if (problem is None) == (loss is None):
            raise InputError("a monitor needs either a problem, or a loss with its optimizer")
        self._is_torch = hasattr(optimizer, "param_groups")
        if not (self._is_torch or hasattr(optimizer, "update") or optimizer is None and loss is None):
            raise InputError(f"the optimizer must be one of PyTorch or optax, not {type(optimizer).__name__}")
        if loss is not None and not callable(loss):
            raise InputError(f"the loss is a {type(loss).__name__}, but must be a function that computes it")
        if problem is None and (unused := [*keywords, *(["points"] if points is not None else [])]):
            raise InputError(f"{unused[0]} has no use without a problem")
        self._problem = None if problem is None else stated(problem, settings)
        self._keywords = {"points": points, "boundary": boundary, **keywords}
        self._every = every or (None if problem is None else _USUAL_EVERY)
        self._optimizer: Any = optimizer
        self._loss: Any = loss
        if optimizer is not None and not self._is_torch:
            from . import _jax_watch

            self._optimizer = _jax_watch.Optimizer(optimizer)
            self._loss = loss and _jax_watch.Loss(loss)
        self._solver = Eigensolver()
        self._steps = Steps("")
        self._rows: list[dict[str, float]] = []
        self._kept: list[tuple[int, Array]] = []
        self._calls, self._due = 0, 0.0

    def __call__(
        self, step: int, network: Any = None, step_size: Any = None, *, state: Any = None
    ) -> dict[str, float] | None:
        """Measures if that is due, and then returns the new row of `history`."""
        self._calls += 1
        if self._every is not None:
            due = step % self._every == 0
        else:
            due = self._calls >= _USUAL_EVERY and time.perf_counter() >= self._due
        return self.measure(step, network, step_size, state=state) if due else None

    def measure(self, step: int, network: Any = None, step_size: Any = None, *, state: Any = None) -> dict[str, float]:
        """Measures now. `network` is a PyTorch module, a list of (W, b), or JAX's parameters.

        The third argument is optax's state, or without an optimizer the step size.
        """
        began = time.perf_counter()
        if not (step_size is None or isinstance(step_size, numbers.Real) or hasattr(step_size, "shape")):
            step_size, state = None, step_size
        measured = self._of_loss(network, state) if self._problem is None else self._of_problem(network, state)
        size = self._steps.step_size if step_size is None else float(step_size)
        self._rows.append({"step": float(step), "step_size": size, **measured})
        if self._problem is not None:
            self._keep(int(step))
        now = time.perf_counter()
        # Training earns each measurement in advance, and the first one afterwards.
        self._due = now + (now - began) / _TIME_SHARE * (2 if len(self._rows) == 1 else 1)
        return self._rows[-1]

    def _of_loss(self, parameters: Any, state: Any) -> dict[str, float]:
        def row_of(curvature: Curvature) -> dict[str, float]:
            return {"loss": sum(curvature.losses.values()), **self._solver.measure(curvature, self._steps)}

        if not self._is_torch:
            curvature = self._loss.curvature(parameters)
            self._steps = self._optimizer.steps(parameters, state)
            return row_of(curvature)
        from . import _torch_watch

        trained = _torch_watch.trained_by(self._optimizer)
        self._steps = _torch_watch.steps_of(self._optimizer, trained)
        with _torch_watch.curvature_of(self._loss, trained) as curvature:
            return row_of(curvature)

    def _of_problem(self, network: Any, state: Any) -> dict[str, float]:
        assert self._problem is not None
        layered = isinstance(network, (list, tuple))
        if not layered:
            self._problem = from_torch(network, self._problem, **self._keywords)
        elif self._keywords.get("inferred"):
            raise InputError("a monitor cannot follow inferred values beside a list of layers; call from_layers")
        elif self._rows:  # a function would be of the first weights
            self._problem = with_layers(self._problem._model, network, self._problem._model.activation())
        else:
            self._problem = from_layers(network, self._problem, **self._keywords)
        self._keywords.update(points=None, boundary=())  # the problem now holds them
        model = self._problem._model
        row = dict(waited_for("measuring", lambda job: job.stability(model), False))
        if self._optimizer is None:
            return row
        if layered == self._is_torch:
            raise InputError("a PyTorch optimizer goes with a module, and one of optax with a list of layers")
        if layered:
            from ._jax_watch import flat

            self._steps = self._optimizer.steps(network, state, lambda layers: flat([(w.T, b) for w, b in layers]))
        else:
            from ._torch_watch import steps_of

            self._steps = steps_of(self._optimizer, trained_in_order(network, self._keywords.get("inferred")))
        curvature = Curvature(model.parameters().size, model.curvature_product)
        return row | self._solver.measure(curvature, self._steps, row["sharpness"])

    def summary(self) -> str:
        """One line on whether the run is under, at or over its edge, by its last five measurements."""
        last = self._rows[-5:]
        if not last:
            return "Nothing has been measured yet."
        sharpness = f"The sharpness is {last[-1]['sharpness']:.3g} at step {last[-1]['step']:.0f}"
        if not math.isfinite(last[-1]["sharpness"]):
            return f"The loss or its curvature is not finite at step {last[-1]['step']:.0f}."
        ratios = [row["limit_ratio"] for row in last if math.isfinite(row.get("limit_ratio", np.nan))]
        if not ratios:
            return f"{sharpness}. No limit is known " + (f"for {self._steps.name}." if self._steps.name else "without an optimizer.")
        ratio = float(np.median(ratios))
        place = "under" if ratio < _AT_EDGE[0] else "at" if ratio <= _AT_EDGE[1] else "over"
        shares = {name[6:-1]: share for name, share in last[-1].items() if name.startswith("share[")}
        holder = max(shares, key=lambda name: shares[name], default="")
        return (
            f"The run is {place} its edge of stability: lately the step size is {ratio:.3g} times the limit of "
            f"{self._steps.name} on the full batch, and batches may lower that limit."
        ) + (f" The term {holder} holds {min(shares[holder], 1):.0%} of the sharpness." if len(shares) > 1 else "")

    def __str__(self) -> str:
        return self.summary()

    @property
    def history(self) -> dict[str, Array]:
        """Each logged quantity as an array."""
        names = dict.fromkeys(name for row in self._rows for name in row)
        return {name: np.array([row.get(name, np.nan) for row in self._rows]) for name in names}

    @property
    def network(self) -> Network:
        """As it was last logged, if there is a problem."""
        self._require_rows()
        if self._problem is None:
            raise InputError("a monitor without a problem has no network")
        return self._problem

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a file that the window opens.

        With a problem it is an experiment at the last logged weights, with the nearest method to your
        optimizer, and with up to eight logged steps as its named starts. Else it is the history.
        """
        self._require_rows()
        if self._problem is None:
            history = {name: [each if math.isfinite(each) else None for each in values] for name, values in self.history.items()}
            _native.save_text(path, json.dumps({"monitor": self.summary(), "format": _LOG_FORMAT, "history": history}))
            return
        training = dict(self._steps.training)
        if self._rows[-1]["step_size"] > 0:
            training["step_size"] = self._rows[-1]["step_size"]
        last = self._problem._model.with_overrides([f"training.{key}={json.dumps(value)}" for key, value in training.items()])
        last.with_starts([(f"step-{step}", weights) for step, weights in self._kept]).save(path)

    def plot(self) -> "Figure":
        """Draws the loss, the sharpness and the limit against the step, with matplotlib."""
        from ._plots import draw_log

        self._require_rows()
        return draw_log(self.history, self.summary() if self._optimizer else "")

    def _require_rows(self) -> None:
        if not self._rows:
            raise InputError("the monitor has logged nothing yet")

    def _keep(self, step: int) -> None:
        self._kept = [*(each for each in self._kept if each[0] < step), (step, self.network.parameters)]
        if len(self._kept) > _MOST_SAVED:
            steps = np.array([kept for kept, _ in self._kept])
            del self._kept[1 + int(np.argmin(steps[2:] - steps[:-2]))]
