"""Times commands against each other. Build first: cargo build --release."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"))
WAVEFOLD_OPT = str(Path(os.environ.get("WAVEFOLD_BIN", TARGET / "release")) / "wavefold-opt")
REAL_KERNELS = Path(os.environ.get("WAVEFOLD_REAL_KERNELS", TARGET / "real-kernels"))

Command = list[str]


@dataclass
class Cost:
    """Seconds and megabytes."""

    wall: float
    cpu: float
    memory: float


def seconds(command: Command) -> tuple[float, float]:
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
    if status != 0:
        sys.exit(f"failed: {' '.join(command)}")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime


def peak_megabytes(command: Command) -> float:
    # A child of Python would inherit Python's own peak.
    timed = ["/usr/bin/time", "-f", "%M", *command]
    said = subprocess.run(timed, stderr=subprocess.PIPE, text=True, check=True).stderr
    return int(said.split()[-1]) / 1024


def race(jobs: list[list[Command]], rounds: int) -> list[Cost]:
    """The best cost of each job over alternating runs. A job is some commands, run in turn."""
    costs = [Cost(float("inf"), float("inf"), max(map(peak_megabytes, job))) for job in jobs]
    for _ in range(rounds):
        for job, cost in zip(jobs, costs):
            times = [seconds(command) for command in job]
            cost.wall = min(cost.wall, sum(wall for wall, _ in times))
            cost.cpu = min(cost.cpu, sum(cpu for _, cpu in times))
    return costs
