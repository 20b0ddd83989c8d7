#!/usr/bin/env python3
"""How often `backlash history show` is right on generated histories, how small a step it
misses, and how long it takes on a large history.

Usage: history_trust.py [SERIES]. With a Python that has asv and ruptures, their detectors are tried too.
"""

import importlib.util
import math
import os
import random
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

from common import BACKLASH, Sweep, print_head, print_row, report_of, wandering_noise

COMMITS = 200
THRESHOLD = 0.02

Times = list[float]
# The commit of each step that is reported, and None for each creep.
Findings = list[int | None]
Detector = Callable[[Times], Findings]


def generate(level: Callable[[int], float], commits: int = COMMITS) -> Times:
    """With 1% of noise. One time in 20 is an outlier of 5% to 50%."""
    return [level(commit) * random.lognormvariate(0, 0.01)
            * (random.uniform(1.05, 1.5) if random.random() < 0.05 else 1) for commit in range(commits)]


def write_history(series: list[Times]) -> None:
    """Straight into the tables, since a million timings would take long to add."""
    Path("history.db").unlink(missing_ok=True)
    subprocess.run([BACKLASH, "history", "add", "-", "--commit", "0", "--db", "history.db"], check=True,
                   input=b"name,time_ms\nfirst,1\n", stderr=subprocess.DEVNULL)
    commits = range(len(series[0]))
    with closing(sqlite3.connect("history.db")) as database, database:
        for table in ("timings", "results", "series", "commits"):
            database.execute(f"DELETE FROM {table}")
        database.executemany("INSERT INTO commits VALUES (?1, ?1, '')", zip(commits))
        database.executemany("INSERT INTO results (id, commit_id, digest) VALUES (?1, ?1, '')", zip(commits))
        database.executemany("INSERT INTO series VALUES (?1, 'cpu', ?1 / 2, iif(?1 % 2, 'bwd', 'fwd'), 0)",
                             zip(range(len(series))))
        database.executemany("INSERT INTO timings (result_id, series_id, ms, impl) VALUES (?, ?, ?, 'jit')",
                             ((commit, number, times[commit])
                              for commit in commits for number, times in enumerate(series)))


def show() -> Findings:
    history = report_of("history", "show", "--db", "history.db")["history"]
    return [int(change["commit"]) if change["shape"] == "step" else None
            for series in history["series"] for change in series["changes"]]


def by_backlash(times: Times) -> Findings:
    """One series to a database, so that it has the whole chance of a false alarm to itself."""
    write_history([times])
    return show()


def steps_between(times: Times, cuts: list[int]) -> Findings:
    ends = [0, *cuts, len(times)]
    levels = [statistics.median(times[start:end]) for start, end in zip(ends, ends[1:])]
    return [cut for cut, before, after in zip(cuts, levels, levels[1:])
            if abs(math.log(after / before)) >= math.log1p(THRESHOLD)]


def by_asv(times: Times) -> Findings:
    from asv.step_detect import detect_steps
    return steps_between(times, [step[0] for step in detect_steps(times)[1:]])


def by_pelt(times: Times) -> Findings:
    """With the robust cost, and the BIC's penalty for Laplace noise of the true size."""
    import numpy
    import ruptures
    search = ruptures.Pelt(model="l1", min_size=3, jump=1).fit(numpy.log(times) / 0.01)
    return steps_between(times, search.predict(pen=2 * math.log(len(times)))[:-1])


def compare_detectors(detectors: dict[str, Detector], count: int) -> None:
    places = [random.randrange(10, COMMITS - 10) for _ in range(count)]
    steps = [generate(lambda commit: 1.05 if commit >= place else 1) for place in places]
    creeps = [generate(lambda commit: 1.001 ** commit) for _ in range(count)]
    clean = [generate(lambda _: 1) for _ in range(count)]
    print_head(f"Steps of 5%, creep of 0.1% a commit and clean series, {count} of each", "Detector",
               "Steps found within one commit", "Other findings there", "Creep called creep",
               "Creep blamed on a commit", "Clean series with a finding")
    for name, detect in detectors.items():
        hits = [[at is not None and abs(at - place) <= 1 for at in detect(times)]
                for times, place in zip(steps, places)]
        in_creep = [detect(times) for times in creeps]
        print_row(name, sum(map(any, hits)), sum(one.count(False) for one in hits),
                  sum(None in one for one in in_creep), sum(any(one) for one in in_creep),
                  sum(bool(detect(times)) for times in clean))


def finds_step(detect: Detector, commits: int, percent: float) -> bool:
    place = random.randrange(10, commits - 10)
    times = generate(lambda commit: 1 + percent / 100 if commit >= place else 1, commits)
    return any(at is not None and abs(at - place) <= 1 for at in detect(times))


def sweep_steps(detectors: dict[str, Detector], count: int) -> None:
    sweep = Sweep(f"Steps found within one commit at a threshold of {THRESHOLD:.0%}",
                  (20, 10, 5, 4, 3, 2.5, 2), "%", count)
    for commits in (COMMITS, 30):
        for name, detect in detectors.items():
            random.seed(commits)
            sweep.row(f"{name}, {commits} commits", partial(finds_step, detect, commits))


def count_false_findings(detectors: dict[str, Detector], count: int) -> None:
    lengths = (10, 20, 40, 80)
    print_head(f"Unpaired histories with a false finding, of {count}, on a machine that wanders by 5%",
               "Detector, autocorrelation", *(f"{commits} commits" for commits in lengths))
    for correlation in (0, 0.5, 0.9, 0.97):
        histories = [[wandering_noise(commits, 0.05, correlation) for _ in range(count)]
                     for commits in lengths]
        for name, detect in detectors.items():
            print_row(f"{name}, {correlation}",
                      *(sum(bool(detect(times)) for times in some) for some in histories))


def time_large_history() -> None:
    write_history([generate(lambda commit: 1.05 if i % 10 == 0 and commit >= 4 * i + 20 else 1, 2000)
                   for i in range(500)])
    start = time.perf_counter()
    found = show()
    seconds = time.perf_counter() - start
    print(f"\n2,000 commits x 500 series with 50 steps: {len(found)} changes in {seconds:.1f} s")


def main() -> None:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 100
    peers = {"asv": by_asv, "ruptures": by_pelt}
    detectors: dict[str, Detector] = {"backlash": by_backlash}
    detectors |= {name: detect for name, detect in peers.items() if importlib.util.find_spec(name)}
    random.seed(1)
    compare_detectors(detectors, count)
    time_large_history()
    sweep_steps(detectors, max(count // 2, 1))
    count_false_findings(detectors, count)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
