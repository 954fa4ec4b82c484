#!/usr/bin/env python3
"""Tests the advised step size for SGD from random starts, on seeds that the pilots did not see."""
import math
import statistics
import sys

from timing import cli

SGD: dict[str, object] = {"training.methods": "sgd", "training.start": "random"}
TRIAL = SGD | {"training.members": 10, "training.seed": 1}


def losses(experiment: str, settings: dict[str, object]) -> list[float]:
    runs = cli("run", experiment, TRIAL | settings).result["runs"]
    return [math.inf if run["loss"] is None else run["loss"] for run in runs]


if __name__ == "__main__":
    for name in sys.argv[1:] or ["poisson-1d", "helmholtz-2d", "allen-cahn-2d"]:
        advice = cli("advise", name, SGD)
        size = advice.result["step_size"]
        start = losses(name, {"training.steps": 0})
        advised, bold = (losses(name, {"training.step_size": k * size}) for k in (1, 5))
        improved = sum(end < first for first, end in zip(start, advised))
        print(f"{name}: {size:.3g} in {advice.seconds:.0f} s; {improved} of {len(start)} improved; "
              f"median loss {statistics.median(advised):.2g}, "
              f"at five times the step {statistics.median(bold):.2g}", flush=True)
