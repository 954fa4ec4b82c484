"""Follows the sharpness and the step limits through the user's own training loop."""

import os
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ._exchange import Boundary, from_layers, from_torch, stated, with_layers
from ._jobs import waited_for
from ._native import InputError
from ._network import Array, Network, Problem, Settings

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_SAVED = 8


class Monitor:
    """Call it with the step and the network in each round of your loop; it measures some of them.

    `problem` and `settings` are as for `load`; training.batch and training.momentum enter the
    limits. The other keywords go to `from_torch` or `from_layers`.
    """

    def __init__(
        self,
        problem: Problem,
        settings: Settings = None,
        *,
        every: int = 100,
        points: ArrayLike | None = None,
        boundary: Boundary = (),
        **keywords: Any,
    ) -> None:
        if every < 1:
            raise InputError(f"every is {every}, but must be at least 1")
        self._problem = stated(problem, settings)
        self._keywords = {"points": points, "boundary": boundary, **keywords}
        self._every = every
        self._rows: list[dict[str, float]] = []
        self._kept: list[tuple[int, Array]] = []

    def __call__(
        self, step: int, network: Any, step_size: float | None = None
    ) -> dict[str, float] | None:
        """Logs and returns a row if `step` is a multiple of `every`.

        `network` is a PyTorch module or a list of (W, b). The row has the step, step_size, loss,
        relative_error and sharpness, and the limits gd, momentum, sgd_mean_square and sgd_typical.
        """
        if step % self._every != 0:
            return None
        if not isinstance(network, (list, tuple)):
            self._problem = from_torch(network, self._problem, **self._keywords)
        elif self._keywords.get("inferred"):
            raise InputError("a monitor cannot follow inferred values beside a list of layers; call from_layers")
        elif self._rows:  # a function would be of the first weights
            self._problem = with_layers(self._problem._model, network, self._problem._model.activation())
        else:
            self._problem = from_layers(network, self._problem, **self._keywords)
        self._keywords.update(points=None, boundary=())  # the problem now holds them
        model = self._problem._model
        row = {"step": float(step), "step_size": np.nan if step_size is None else float(step_size)}
        row.update(waited_for("measuring", lambda job: job.stability(model), False))
        self._rows.append(row)
        self._keep(int(step))
        return row

    @property
    def history(self) -> dict[str, Array]:
        """Each logged quantity as an array."""
        names = self._rows[0] if self._rows else {}
        return {name: np.array([row[name] for row in self._rows]) for name in names}

    @property
    def network(self) -> Network:
        """As it was last logged."""
        if not self._rows:
            raise InputError("the monitor has logged nothing yet")
        return self._problem

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes an experiment file that opens in the window at the last logged weights.

        Up to eight logged steps, spread over the run, are its named starts.
        """
        last = self.network._model
        step_size = self._rows[-1]["step_size"]
        if step_size > 0:
            last = last.with_overrides([f"training.step_size={step_size!r}"])
        last.with_starts([(f"step-{step}", weights) for step, weights in self._kept]).save(path)

    def plot(self) -> "Figure":
        """Draws the loss, the sharpness and the limits against the step, with matplotlib."""
        from ._plots import draw_log

        if not self._rows:
            raise InputError("the monitor has logged nothing yet")
        return draw_log(self.history)

    def _keep(self, step: int) -> None:
        self._kept = [*(each for each in self._kept if each[0] < step), (step, self._problem.parameters)]
        if len(self._kept) > _MOST_SAVED:
            steps = np.array([kept for kept, _ in self._kept])
            del self._kept[1 + int(np.argmin(steps[2:] - steps[:-2]))]
