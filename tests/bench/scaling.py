#!/usr/bin/env python3
"""How the time and the memory of a whole `run` grow when one size is ten times the usual."""
from timing import fastest_run

USUAL: dict[str, object] = {
    "training.methods": "gd",
    "training.start": "random",
    "training.step_size": 0.001,
    "training.members": 10,
    "training.steps": 3000,
}
TENFOLD: dict[str, dict[str, object]] = {
    "usual": {},
    "points": {"points.grid": 10000},
    "width": {"network.hidden": 100},
    "members": {"training.members": 100},
    "steps": {"training.steps": 30000},
}

if __name__ == "__main__":
    for name, change in TENFOLD.items():
        ending = fastest_run("poisson-1d", USUAL | change)
        print(f"{name:8} {ending.seconds:6.2f} s {ending.megabytes:6.1f} MB")
