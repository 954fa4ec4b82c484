#!/usr/bin/env python3
"""Times pinnscope-cli beside JAX on the same training steps, each free to use every core."""
import argparse
import subprocess
import sys
from pathlib import Path

from timing import CLI, fastest_run

SHALLOW: dict[str, object] = {"training.members": 50, "training.nudge": 0.01, "training.step_size": 0.01}
WORKLOADS: dict[str, tuple[str, str, int, dict[str, object]]] = {
    "sgd-1d": ("poisson-1d", "sgd", 20000, SHALLOW),
    "gd-1d": ("poisson-1d", "gd", 1000, SHALLOW),
    "sgd-2d": ("helmholtz-2d", "sgd", 5000, SHALLOW),
    "gd-2d": ("helmholtz-2d", "gd", 1000, SHALLOW),
    "deep": ("deep-helmholtz", "sgd", 1000, {"training.step_size": 0.001}),
    "kovasznay": ("kovasznay", "adam", 20000, {"training.polish": 0}),
    "beam": ("beam", "adam", 100000, {"training.polish": 0}),
}


def microseconds_per_step(workload: str) -> float:
    """Of one member. Subtracting a short run leaves out the start, as JAX's compilation is."""
    if workload == "hessian":
        return float(subprocess.check_output([CLI.parents[1] / "tests/core_bench", "hessian"]))
    experiment, method, steps, settings = WORKLOADS[workload]
    short, long = (
        fastest_run(experiment, {**settings, "training.methods": method, "training.steps": count})
        for count in (steps // 10, steps)
    )
    few, many = (sum(run["steps"] for run in each.result["runs"]) for each in (short, long))
    return 1e6 * (long.seconds - short.seconds) / int(many - few)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", help=f"any of {', '.join(WORKLOADS)}, hessian")
    parser.add_argument("--python", default=sys.executable, help="an interpreter that has JAX")
    options = parser.parse_args()
    peer = Path(__file__).with_name("jax_peer.py")
    for name in options.workloads or [*WORKLOADS, "hessian"]:
        ours = microseconds_per_step(name)
        theirs = float(subprocess.check_output([options.python, peer, name]))
        print(f"{name:9} pinnscope {ours:8.2f} µs   JAX {theirs:8.2f} µs   {theirs / ours:5.1f} times")


if __name__ == "__main__":
    main()
