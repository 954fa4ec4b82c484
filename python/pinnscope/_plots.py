"""Results drawn with matplotlib. Importing this imports it."""

from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure

from . import _native
from ._network import Array

_LIMITS = {
    "gd": "GD",
    "momentum": "momentum",
    "sgd_mean_square": "SGD, mean square",
    "sgd_typical": "SGD, typical",
}


def _text(text: str) -> str:
    return text.replace("$", r"\$")  # or matplotlib would read a user's text as mathematics


def _grid(count: int) -> tuple[Figure, list[Any]]:
    columns = 2 if count == 4 else min(count, 3)
    rows = -(-count // columns)
    figure = plt.figure(figsize=(4.4 * columns, 3.3 * rows), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, index + 1) for index in range(count)]


def _draw_formula(axes: Any, model: _native.Model, formula: str) -> None:
    """Over the first two coordinates, with any others at their middles."""
    domain = model.domain()
    shown, rest = list(domain)[:2], list(domain)[2:]
    nodes = [np.linspace(*domain[name], 400 if len(domain) == 1 else 160) for name in shown]
    middles = [sum(domain[name]) / 2 for name in rest]
    mesh = np.meshgrid(*nodes, *middles, indexing="ij")
    points = np.stack(mesh, axis=-1).reshape(-1, len(domain))
    values = model.values([formula], points, True).reshape([len(each) for each in nodes])
    place = "".join(f", {name} = {middle:g}" for name, middle in zip(rest, middles))
    axes.set(title=_text(formula + place), xlabel=shown[0])
    if len(shown) == 2:
        axes.set(ylabel=shown[1], aspect="auto" if "t" in shown else "equal")
        axes.figure.colorbar(axes.pcolormesh(*nodes, values.T, rasterized=True))
        return
    axes.plot(nodes[0], values, label="network")
    if (exact := model.exact(formula, points)).size > 0:
        axes.plot(nodes[0], exact, "k:", label="exact")
        axes.legend()


def draw_network(
    model: _native.Model, formulas: Sequence[str], runs: Sequence[tuple[str, Mapping[str, Array]]]
) -> Figure:
    figure, cells = _grid(len(formulas) + bool(runs))
    for axes, formula in zip(cells, formulas):
        _draw_formula(axes, model, formula)
    methods: list[str] = []
    for method, history in runs:
        label = "" if method in methods else method
        methods += [method] if label else []
        cells[-1].plot(history["step"], history["loss"], f"C{methods.index(method)}", label=label)
    if runs:
        cells[-1].set(title="loss", xlabel="step", yscale="log")
        cells[-1].legend()
    return figure


def draw_log(history: Mapping[str, Array], summary: str) -> Figure:
    """With a summary it is of an optimizer, and else beside the limits of plain methods."""
    steps = history["step"]
    terms = [name[5:-1] for name in history if name.startswith("loss[")]
    figure, (loss, sharpness, limits, *shares) = _grid(4 if terms else 3)
    loss.plot(steps, history["loss"], "k.-" if terms else ".-")
    sharpness.plot(steps, history["sharpness"], ".-", label="plain")
    for term in terms:
        loss.plot(steps, history[f"loss[{term}]"], label=_text(term))
        shares[0].plot(steps, history[f"share[{term}]"], ".-", label=_text(term))
        shares[0].set(title="each term's share of the sharpness", xlabel="step")
        shares[0].legend()
        loss.legend()
    for axes, title in ((loss, "loss"), (sharpness, "sharpness")):
        positive = all(np.nanmin(line.get_ydata(), initial=1) > 0 for line in axes.lines)
        axes.set(title=title, xlabel="step", yscale="log" if positive else "linear")
    if not summary:
        for name, label in _LIMITS.items():
            limits.plot(steps, history[name], ".-", label=label)
        if np.isfinite(history["step_size"]).any():
            limits.plot(steps, history["step_size"], "k--", label="your step size")
        limits.set(title="step limits, which do not bind Adam", xlabel="step", yscale="log")
        limits.legend()
        return figure
    figure.suptitle(_text(summary), fontsize="medium", wrap=True)
    limits.set(title="step size over its full-batch limit", xlabel="step")
    if not np.isfinite(history["limit_ratio"]).any():
        limits.text(0.5, 0.5, "No limit is known.", ha="center", transform=limits.transAxes)
        return figure
    limits.plot(steps, history["limit_ratio"], ".-")
    limits.axhline(1, color="k", linestyle="--")
    limits.set_ylim(bottom=0)
    if not np.array_equal(history["preconditioned_sharpness"], history["sharpness"]):
        sharpness.plot(steps, history["preconditioned_sharpness"], ".-", label="preconditioned")
        sharpness.legend()
    return figure


def _draw_series(axes: Any, series: Mapping[str, Any], floor: float | None) -> None:
    x, shape, label = series["x"], series["shape"], _text(series["label"])
    y, low, high = (
        np.maximum(series[key], -np.inf if floor is None else floor) for key in ("y", "low", "high")
    )
    if shape == "bars":
        axes.bar(x, y, np.diff(x).min() if len(x) > 1 else 1, alpha=0.6, label=label)
        return
    looks = {"points": "o", "open_points": "o", "line_points": "o-", "cloud": "."}
    fill = "none" if shape == "open_points" else "full"
    size = 2 if shape == "cloud" else 4
    (line,) = axes.plot(x, y, looks.get(shape, "-"), fillstyle=fill, markersize=size, label=label)
    if low.size > 0 and shape == "line":
        axes.fill_between(x, low, high, color=line.get_color(), alpha=0.2, linewidth=0)
    elif low.size > 0:
        axes.vlines(x, low, high, color=line.get_color())


def draw_panels(panels: Sequence[Mapping[str, Any]]) -> Figure:
    figure, cells = _grid(len(panels))
    for axes, panel in zip(cells, panels):
        if "map" in panel:
            across, up, values, scale = panel["map"]
            x, y = (
                (np.geomspace if panel[name]["logarithmic"] else np.linspace)(*nodes)
                for name, nodes in (("x", across), ("y", up))
            )
            colours = np.reshape(values, (len(y), len(x)))
            if scale["floor"] is not None:
                colours = np.maximum(colours, scale["floor"])
            mesh = axes.pcolormesh(x, y, colours, norm="log" if scale["logarithmic"] else None)
            mesh.set_clim(*scale["range"])
            figure.colorbar(mesh, label=_text(scale["label"]))
        for series in panel["series"]:
            _draw_series(axes, series, panel["y"]["floor"])
        for index, (vertical, position, label) in enumerate(panel["markers"]):
            rule = axes.axvline if vertical else axes.axhline
            rule(position, color="k", linestyle=["--", ":", "-."][index % 3], label=_text(label))
        for name in "xy":
            axis = panel[name]
            scale = "log" if axis["logarithmic"] else "linear"
            axes.set(**{name + "label": _text(axis["label"]), name + "scale": scale})
            axes.set(**{name + "lim": axis["range"]})
            if labels := [_text(each) for each in axis["categories"]]:
                axes.set(**{name + "ticks": range(len(labels)), name + "ticklabels": labels})
        axes.set_title(_text(panel["title"]), fontsize="medium")
        if axes.get_legend_handles_labels()[0]:
            axes.legend(fontsize="small")
    return figure
