"""The commands of pinnscope-cli as functions."""

import csv
import io
import json
import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._jobs import Progress, waited_for
from ._native import InputError
from ._network import Array, Network, Problem, Settings, load, overrides_of, toml_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Result(dict[str, Any]):
    """The JSON of the command with the same name, as a dict.

    `networks` has the network where each run ended, or None if it overflowed. `histories` has
    each run's recorded columns as arrays. `panels` has the data of a study's plots.
    """

    def __init__(self, report: _native.Report, start: Network | None = None) -> None:
        super().__init__(json.loads(report.json))
        self.networks = [Network(model) if model else None for model in report.models()] or [start]
        self.histories = _histories(report.csv, self.get("runs"))
        self.panels = report.panels()

    @property
    def network(self) -> Network:
        """The solution, the end of the first run, or the network that was examined."""
        if self.networks[0] is None:
            raise InputError("this result has no network: it is a study, or its run overflowed")
        return self.networks[0]

    @property
    def history(self) -> dict[str, Array]:
        """The first run's columns: step, time, loss, covariance_norm, relative_error, …"""
        if not self.histories:
            raise InputError("this result has no history: only a recorded run has one")
        return self.histories[0]

    def __call__(self, points: ArrayLike, formula: str | Sequence[str] | None = None) -> Array:
        """Evaluates `network`."""
        return self.network(points, formula)

    def plot(self, *formulas: str) -> "Figure":
        """Draws a study's plots, or the solution and the recorded loss, with matplotlib."""
        from ._plots import draw_network, draw_panels

        if self.panels:
            return draw_panels(self.panels)
        runs = [run["method"] for run in self["runs"]] if self.histories else []
        curves = list(zip(runs, self.histories))
        return draw_network(self.network._model, formulas or self.network.unknowns, curves)


def _histories(text: str, runs: Any) -> list[dict[str, Array]]:
    if not text:
        return []
    rows: dict[tuple[str, int], list[dict[str, str]]] = {}
    for row in csv.DictReader(io.StringIO(text)):
        rows.setdefault((row.pop("method"), int(row.pop("member"))), []).append(row)
    return [
        {name: np.array([float(row[name] or "nan") for row in own]) for name in own[0]}
        for own in (rows[run["method"], run["member"]] for run in runs)
    ]


def _command(
    label: str,
    call: Callable[[_native.Job, _native.Model], _native.Report],
    problem: Problem,
    settings: Settings,
    progress: Progress,
) -> Result:
    def work(job: _native.Job) -> Result:
        start = load(problem, settings)
        return Result(call(job, start._model), start)

    return waited_for(label, work, progress)


def analyze(
    problem: Problem, settings: Settings = None, *, density: bool = False, progress: Progress = True
) -> Result:
    """The sharpness, the step limits and the noise floor at the start.

    `problem` and `settings` are as for `load`. `progress` is whether to show a line once a call
    takes long, or a function that is given the share done. `density` adds the spectral density.
    """
    return _command(
        "analyzing", lambda job, model: job.analyze(model, bool(density)), problem, settings, progress
    )


def run(
    problem: Problem,
    settings: Settings = None,
    *,
    record: bool = True,
    measure: str | Sequence[str] = (),
    progress: Progress = True,
) -> Result:
    """Trains with each of the experiment's methods. `measure` adds columns, such as "sharpness".

    Recording costs more than a step, so `record=False` or a larger training.record_every is faster.
    """
    names = [measure] if isinstance(measure, str) else list(measure)
    return _command(
        "training", lambda job, model: job.run(model, bool(record), names), problem, settings, progress
    )


def solve(
    problem: Problem, settings: Settings = None, *, seconds: float = 30, progress: Progress = True
) -> Result:
    """Solves the PDE to as many digits as the time allows, and checks the result.

    Its "verdict" is "trusted", "doubtful" or "failed", with "reasons" and "error_estimates". Any
    but the first is also given as a RuntimeWarning.
    """
    result = _command(
        "solving", lambda job, model: job.solve(model, float(seconds)), problem, settings, progress
    )
    if result["verdict"] != "trusted":
        message = f"the verdict of solve is {result['verdict']}. {' '.join(result['reasons'])}"
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    return result


def advise(problem: Problem, settings: Settings = None, *, progress: Progress = True) -> Result:
    """Recommends a step size for the first method, from a race of pilot runs."""
    return _command("pilot runs", _native.Job.advise, problem, settings, progress)


def diagnose(problem: Problem, settings: Settings = None, *, progress: Progress = True) -> Result:
    """Says why the first method's run is stuck or spiky, and tries what to change."""
    return _command("training and trying", _native.Job.diagnose, problem, settings, progress)


def study(
    plan: str | os.PathLike[str] | Mapping[str, Any],
    settings: Settings = None,
    *,
    problem: Problem | None = None,
    out: str | os.PathLike[str] = "",
    progress: Progress = True,
) -> Result:
    """Runs a study: a built-in name, a path, or a dict with the tables of a study file.

    `problem` takes the place of its experiment. The tables are also written to the folder `out`,
    from which an interrupted study goes on.
    """
    name, toml = ("", toml_of(plan)) if isinstance(plan, Mapping) else (os.fspath(plan), "")

    def work(job: _native.Job) -> Result:
        model = None if problem is None else load(problem)._model
        return Result(job.study(name, toml, model, overrides_of(settings), os.fspath(out)))

    return waited_for("study", work, progress)
