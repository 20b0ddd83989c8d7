#!/usr/bin/env python3
"""How much `backlash watch` slows a job. With a Python that has torchvision: watch_cost.py [JOB=PAIRS...].

A watched and a plain job take turns on one CPU, in random order. That gives what the probe costs inside the
job. A watcher cannot take turns, since it goes by the clock. So its own CPU time is read in a free run, and
all of that is counted as lost to the job. malloc keeps its heap, since that is most of a process's luck.
"""

import json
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
FREE_SECONDS = 60
ON_ONE_CPU = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))]


class Job:
    def __init__(self, command: list[str]) -> None:
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0,
                                        start_new_session=True, env=os.environ | HEAP)
        if MLP[0] in command and self.process.stdout:
            self.process.stdout.readline()  # its header

    def turn(self) -> float:
        """By the job's own timers, since its output comes through a relay."""
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(b"\n")
        line = self.process.stdout.readline() or sys.exit("the job ended early")
        times = json.loads(line).values() if line.startswith(b"{") else line.split(b",")[1:4]
        return sum(map(float, times))

    def end(self) -> None:
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


def play_pair(arguments: list[str]) -> tuple[float, float]:
    """The log ratio of the times: of the median round, and of all."""
    command = [*ON_ONE_CPU, sys.executable, *arguments, "--in-turns"]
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


def own_cpu_seconds(watcher: int) -> float:
    """With those of its relay, and of the copies of itself that have ended."""
    children = Path(f"/proc/{watcher}/task/{watcher}/children").read_text().split()
    stats = [Path(f"/proc/{process}/stat").read_text() for process in (watcher, *children)]
    ticks = sum(int(field) for stat in stats if "(backlash" in stat for field in stat.split()[13:17])
    return ticks / os.sysconf("SC_CLK_TCK")


def watchers_shares(arguments: list[str]) -> list[float]:
    """Of one CPU, in each minute."""
    with subprocess.Popen([*WATCH, *ON_ONE_CPU, sys.executable, *arguments], stdout=subprocess.DEVNULL,
                          start_new_session=True) as watcher:
        seconds = [0.0]
        for _ in range(2):
            time.sleep(FREE_SECONDS)
            seconds.append(own_cpu_seconds(watcher.pid))
        os.killpg(watcher.pid, signal.SIGKILL)
    return [(later - earlier) / FREE_SECONDS for earlier, later in zip(seconds, seconds[1:])]


def main() -> None:
    print_head("The cost of watching, with standard errors", "Job", "Pairs", "Median turn", "All turns",
               "Watcher, first minute", "Second")
    for name, count in (word.split("=") for word in sys.argv[1:] or [f"{name}=12" for name in JOBS]):
        pairs = [play_pair(JOBS[name]) for _ in range(int(count))]
        estimates = [(statistics.mean(one), statistics.stdev(one) / len(one) ** 0.5) for one in zip(*pairs)]
        print_row(name, count, *(f"{size:+.1%} ({error:.1%})" for size, error in estimates),
                  *(f"{share:.2%}" for share in watchers_shares(JOBS[name])))


if __name__ == "__main__":
    main()
