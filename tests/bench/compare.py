#!/usr/bin/env python3
"""Times the core beside JAX on the same training steps, each free to use every core."""
import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

from timing import CLI

WORKLOADS = ["sgd-1d", "gd-1d", "sgd-2d", "gd-2d", "deep", "kovasznay", "beam", "hessian"]


def ours(workload: str, avx2: bool) -> float:
    """Microseconds per step of one member: like the peer's, the least of three tries."""
    flags = [f"--benchmark_filter=^{workload}/", "--benchmark_repetitions=3", "--benchmark_format=json"]
    report = subprocess.check_output([CLI.parents[1] / "tests/core_bench", *(["256"] if avx2 else []), *flags])
    tries = [each for each in json.loads(report)["benchmarks"] if each["run_type"] == "iteration"]
    return 1e6 / max(float(each["items_per_second"]) for each in tries)


def theirs(workload: str, avx2: bool, python: str) -> float:
    held = {"XLA_FLAGS": "--xla_cpu_max_isa=AVX2", "ONEDNN_MAX_CPU_ISA": "AVX2"} if avx2 else {}
    peer = Path(__file__).with_name("jax_peer.py")
    # Its time does not depend on the weights.
    return float(subprocess.check_output([python, peer, workload.removesuffix("-random")], env=os.environ | held))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", help=f"any of {', '.join(WORKLOADS)}; the first four also with -random")
    parser.add_argument("--python", default=sys.executable, help="an interpreter that has JAX")
    parser.add_argument("--avx2", action="store_true", help="hold both sides to AVX2")
    options = parser.parse_args()
    for name in options.workloads or WORKLOADS:
        own, peer = ours(name, options.avx2), theirs(name, options.avx2, options.python)
        print(f"{name:13} pinnscope {own:8.2f} µs   JAX {peer:8.2f} µs   {peer / own:5.1f} times", flush=True)


if __name__ == "__main__":
    main()
