#!/usr/bin/env python3
"""How much `backlash watch` slows a job. With a Python that has torchvision: watch_cost.py [JOB=PAIRS...].

A watched and a plain job take turns in random order, and the idle one is stopped together with its watcher.
The watcher's clock goes on meanwhile, so it does more for each step than it would otherwise. malloc keeps its
heap, since that is most of the luck of a process.
"""

import math
import os
import random
import signal
import statistics
import subprocess
import sys
import time
from pathlib import Path

from common import BACKLASH, print_head, print_row

HERE = Path(__file__).parent
MLP = [str(HERE / "torch_job.py"), "--steps=100000"]
JOBS = {"resnet18": [str(HERE / "torch_models.py"), "resnet18"], "mlp": MLP, "leaking_mlp": [*MLP, "--leak"]}
WATCH = [BACKLASH, "watch", "--record", "/dev/null", "--output", "/dev/null", "--"]
HEAP = {"MALLOC_TRIM_THRESHOLD_": str(1 << 34), "MALLOC_MMAP_THRESHOLD_": str(1 << 30)}
# By then the symbols are read, and the search for a leak has begun.
WARMUP_SECONDS = 9
SECONDS = 16


class Job:
    def __init__(self, command: list[str]) -> None:
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0,
                                        start_new_session=True, env=os.environ | HEAP)
        if MLP[0] in command:
            self.turn(b"")  # its header

    def turn(self, request: bytes = b"\n") -> float:
        assert self.process.stdin and self.process.stdout
        os.killpg(self.process.pid, signal.SIGCONT)
        start = time.perf_counter()
        self.process.stdin.write(request)
        if not self.process.stdout.readline():
            sys.exit("the job ended early")
        seconds = time.perf_counter() - start
        os.killpg(self.process.pid, signal.SIGSTOP)
        return seconds

    def end(self) -> None:
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


def play_pair(arguments: list[str]) -> tuple[float, float]:
    """The log ratio of the times: of the median round, and of all."""
    command = [sys.executable, *arguments, "--in-turns"]
    watched, plain = jobs = [Job(WATCH + command), Job(command)]

    def rounds_for(seconds: float) -> list[dict[Job, float]]:
        rounds, end = [], time.monotonic() + seconds
        while time.monotonic() < end:
            rounds.append({job: job.turn() for job in random.sample(jobs, 2)})
        return rounds

    try:
        rounds_for(WARMUP_SECONDS)
        rounds = rounds_for(SECONDS)
    finally:
        for job in jobs:
            job.end()
    return (statistics.median(math.log(turns[watched] / turns[plain]) for turns in rounds),
            math.log(sum(turns[watched] for turns in rounds) / sum(turns[plain] for turns in rounds)))


def main() -> None:
    print_head("The cost of watching, with standard errors", "Job", "Pairs", "Median turn", "All turns")
    for name, count in (word.split("=") for word in sys.argv[1:] or [f"{name}=12" for name in JOBS]):
        pairs = [play_pair(JOBS[name]) for _ in range(int(count))]
        estimates = [(statistics.mean(one), statistics.stdev(one) / len(one) ** 0.5) for one in zip(*pairs)]
        print_row(name, count, *(f"{size:+.1%} ({error:.1%})" for size, error in estimates))


if __name__ == "__main__":
    main()
