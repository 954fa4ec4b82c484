"""Times pinnscope-cli, for the benchmarks in this folder."""
import json
import subprocess
import time
from pathlib import Path
from typing import Any, NamedTuple

CLI = Path(__file__).resolve().parents[2] / "build/release/bin/pinnscope-cli"


class Ending(NamedTuple):
    result: Any
    seconds: float
    megabytes: float


def cli(command: str, experiment: str, settings: dict[str, object], *flags: str) -> Ending:
    # GNU time, since a child of this process would start with its peak memory.
    arguments = ["/usr/bin/time", "-f", "%M", str(CLI), command, experiment, "--json", *flags]
    for key, value in settings.items():
        arguments += ["--set", f"{key}={value}"]
    begin = time.perf_counter()
    process = subprocess.run(arguments, capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - begin
    if process.returncode != 0 and not process.stdout:  # a failed solution has its result
        raise SystemExit(process.stderr)
    return Ending(json.loads(process.stdout), seconds, int(process.stderr.split()[-1]) / 1024)


def fastest_run(experiment: str, settings: dict[str, object]) -> Ending:
    return min((cli("run", experiment, settings) for _ in range(3)), key=lambda each: each.seconds)
