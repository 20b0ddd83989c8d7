#!/usr/bin/env python3
"""How much `backlash watch` slows torch_job.py. Run it with a Python that has PyTorch: watch_cost.py [PAIRS].

A watched and a plain job take turns in random order, and the idle one is stopped together with its watcher.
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

from common import BACKLASH

HERE = Path(__file__).parent
JOB = [sys.executable, str(HERE / "torch_job.py"), "--in-turns"]
WATCH = [BACKLASH, "watch", "--record", "/dev/null", "--output", "/dev/null", "--"]
ROUNDS = 40


class Job:
    def __init__(self, command: list[str]) -> None:
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0,
                                        start_new_session=True)
        self.turn(b"")  # its header
        self.turn()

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

    def share_of_watcher(self) -> float:
        """The CPU time of backlash and its relay, over that of the job."""
        def nanoseconds(pid: int) -> int:
            files = Path(f"/proc/{pid}/task").glob("*/schedstat")
            return sum(int(file.read_text().split()[0]) for file in files)
        own = self.process.pid
        family = [own, *map(int, Path(f"/proc/{own}/task/{own}/children").read_text().split())]
        ours = sum(nanoseconds(pid) for pid in family if os.path.samefile(f"/proc/{pid}/exe", BACKLASH))
        return ours / (sum(map(nanoseconds, family)) - ours)

    def end(self) -> None:
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


def play_pair() -> tuple[float, float]:
    """The log ratio of the times, and the watcher's share."""
    commands = {"watched": WATCH + JOB, "plain": JOB}
    jobs = {name: Job(commands[name]) for name in random.sample(list(commands), 2)}
    try:
        rounds = [{name: jobs[name].turn() for name in random.sample(list(jobs), 2)} for _ in range(ROUNDS)]
        share = jobs["watched"].share_of_watcher()
    finally:
        for job in jobs.values():
            job.end()
    return statistics.median(math.log(turns["watched"] / turns["plain"]) for turns in rounds), share


def main() -> None:
    pairs, shares = zip(*(play_pair() for _ in range(int(sys.argv[1]) if len(sys.argv) > 1 else 12)))
    error = statistics.stdev(pairs) / math.sqrt(len(pairs))
    print("Pairs:", " ".join(f"{pair:+.1%}" for pair in sorted(pairs)))
    print(f"Watched, the job takes {statistics.mean(pairs):+.2%} time, with a standard error of {error:.2%}.")
    print(f"The watcher itself uses {max(shares):.2%} of the job's CPU time at most.")


if __name__ == "__main__":
    main()
