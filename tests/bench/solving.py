#!/usr/bin/env python3
"""Prints the errors and times of `solve` on problems smooth and hard, and its time beside a JAX Gauss-Newton."""
import argparse
import math
import statistics
import subprocess
import tempfile
from pathlib import Path

from timing import Ending, cli

HERE = Path(__file__).resolve().parent
# The error to reach, and the seconds for it.
TARGETS = {
    "poisson-2d": (2e-7, 10), "beam": (1e-8, 5), "l-shape": (1e-7, 10), "lorenz-inverse": (1e-6, 10),
    "helmholtz-hard": (2e-6, 30), "helmholtz-hole": (5e-6, 30), "kovasznay": (2e-6, 60),
    "four-holes": (2e-3, 60), "cavity": (1.5e-2, 60), "burgers": (1e-5, 120),
    "sir-city": (1e-5, 20), "neuron": (1e-5, 20), "kinetics": (1e-4, 20), "logistic": (1e-7, 10),
    "oscillator": (1e-7, 20), "lorenz": (1e-6, 20), "van-der-pol": (1e-6, 20), "dose": (1e-5, 10),
    "boundary-layer": (1e-7, 20), "two-solids-table": (1e-4, 20), "beam-narrow-load": (1e-4, 20),
    "cantilever": (1e-5, 30), "advection": (1e-6, 30), "wave": (1e-7, 60), "kdv": (1e-5, 60),
    "kuramoto-sivashinsky": (1e-4, 90), "allen-cahn": (2e-5, 120), "heat-multiscale": (1e-4, 60),
    "heat-5d": (1e-7, 60), "cavity-1000": (1e-4, 120), "cylinder": (1e-2, 120), "cold-ends": (1e-6, 30),
}
PINNACLE = {"four-holes": "poisson1_cg_data.dat", "cavity": "lid_driven_a4.dat"}
LORENZ = {"sigma": 10, "rho": 15, "beta": 8 / 3}


def lorenz_table() -> str:
    """Every 0.125, by Runge-Kutta steps of 1e-4."""
    def slope(state: list[float], along: list[float], step: float) -> list[float]:
        x, y, z = (value + step * change for value, change in zip(state, along))
        return [LORENZ["sigma"] * (y - x), x * (LORENZ["rho"] - z) - y, x * y - LORENZ["beta"] * z]

    state, step, rows = [-8.0, 7.0, 27.0], 1e-4, ["t,x,y,z"]
    for count in range(30001):
        if count % 1250 == 0:
            rows.append(",".join(map(str, [count / 10000, *state])))
        a = slope(state, state, 0)
        b = slope(state, a, step / 2)
        c = slope(state, b, step / 2)
        d = slope(state, c, step)
        state = [s + step / 6 * (p + 2 * q + 2 * r + w) for s, p, q, r, w in zip(state, a, b, c, d)]
    return "\n".join(rows)


def cole_hopf(x: float, t: float) -> float:
    """By the trapezoidal rule, which is exact to rounding for so smooth an integrand."""
    nu, above, below = 0.01 / math.pi, 0.0, 0.0
    for node in range(-120, 121):
        angle = math.pi * (x - math.sqrt(4 * nu * t) * node / 10)
        weight = math.exp(-((node / 10) ** 2) - math.cos(angle) / (2 * math.pi * nu))
        above, below = above - math.sin(angle) * weight, below + weight
    return above / below


def settings_for(name: str, folder: Path, pinnacle: Path | None, references: Path | None) -> dict[str, object]:
    if references and (references / f"{name}.csv").exists():
        return {"problem.reference": references / f"{name}.csv"}
    table = folder / f"{name}.csv"
    if name == "lorenz-inverse":
        table.write_text(lorenz_table())
        return {"problem.data": f"{{ file = '{table}' }}"}
    if name == "burgers":
        nodes = [(2 * i / 255 - 1, j / 100) for i in range(256) for j in range(101)]
        table.write_text("".join(f"{x},{t},{cole_hopf(x, t)}\n" for x, t in nodes))
        return {"problem.reference": table}
    return {"problem.reference": pinnacle / PINNACLE[name]} if pinnacle and name in PINNACLE else {}


def solve(name: str, settings: dict[str, object], seed: int, seconds: float) -> Ending:
    problem = str(HERE / "problems" / f"{name}.toml")
    return cli("solve", problem, {**settings, "training.seed": seed}, "--seconds", str(seconds))


def error_of(ending: Ending) -> float:
    misses = [abs(value / LORENZ[name] - 1) for name, value in ending.result["inferred"].items()]
    errors = [math.inf if error is None else error for error in ending.result["relative_errors"].values()]
    return float(max(misses or errors or ending.result["error_estimates"].values()))


def seconds_to_target(name: str, seed: int) -> float:
    """`solve` never looks at the error, so it is given ever more time until that is small enough."""
    target, most = TARGETS[name]
    seconds = 0.1
    while seconds < most:
        ending = solve(name, {}, seed, seconds)
        if error_of(ending) <= target:
            return ending.seconds
        seconds *= 1.3
    return math.inf


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", nargs="*", help=f"any of {', '.join(TARGETS)}")
    parser.add_argument("--pinnacle", type=Path, help="the folder of PINNacle's two reference tables")
    parser.add_argument("--references", type=Path, help="a folder of tables NAME.csv; without a truth, the error is the estimate")
    parser.add_argument("--python", help="an interpreter that has JAX, for the comparison")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--time-share", type=float, default=1, help="gives each problem this share of its time")
    options = parser.parse_args()
    names, seeds = options.problems or list(TARGETS), range(options.seeds)
    print(f"{'problem':21} {'target':>7} {'within':>6}   {'error':>7} {'worst':>7} {'seconds':>7}   (medians)")
    for name in names:
        target, seconds = TARGETS[name]
        if name in PINNACLE and options.pinnacle is None:
            print(f"{name:21} skipped without --pinnacle")
            continue
        with tempfile.TemporaryDirectory() as folder:
            settings = settings_for(name, Path(folder), options.pinnacle, options.references)
            endings = [solve(name, settings, seed, seconds * options.time_share) for seed in seeds]
        errors = [error_of(ending) for ending in endings]
        print(f"{name:21} {target:7.1e} {seconds:6}   {statistics.median(errors):7.1e} {max(errors):7.1e} "
              f"{statistics.median(ending.seconds for ending in endings):7.1f}", flush=True)
    for name in ("poisson-2d", "kovasznay"):
        if options.python is None or name not in names:
            continue
        peer = [options.python, str(HERE / "jax_gauss_newton.py"), name]
        theirs = statistics.median(
            float(subprocess.check_output([*peer, str(seed), *map(str, TARGETS[name])])) for seed in seeds)
        ours = statistics.median(seconds_to_target(name, seed) for seed in seeds)
        print(f"{name} to {TARGETS[name][0]:.0e}: pinnscope {ours:.2f} s, JAX {theirs:.2f} s, {theirs / ours:.1f} times")


if __name__ == "__main__":
    main()
