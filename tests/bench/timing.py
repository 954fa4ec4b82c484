"""Times pinnscope-cli, for the benchmarks in this folder."""
import json
import os
import subprocess
import time
from pathlib import Path
from typing import Any, NamedTuple

CLI = Path(__file__).resolve().parents[2] / "build/release/bin/pinnscope-cli"


class Ending(NamedTuple):
    result: Any
    seconds: float
    megabytes: float


def cli(command: str, experiment: str, settings: dict[str, object]) -> Ending:
    arguments = [str(CLI), command, experiment, "--json"]
    for key, value in settings.items():
        arguments += ["--set", f"{key}={value}"]
    begin = time.perf_counter()
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - begin
    if status != 0:
        raise SystemExit(f"this failed: {' '.join(arguments)}")
    return Ending(json.loads(output), seconds, usage.ru_maxrss / 1024)


def fastest_run(experiment: str, settings: dict[str, object]) -> Ending:
    return min((cli("run", experiment, settings) for _ in range(3)), key=lambda each: each.seconds)
