#!/usr/bin/env python3
"""How often `explain` is right about a log, across shapes, warm-ups, pauses, lengths, noise and layouts.

Usage: series_trust.py [NOISE.csv...]. The files are torch_noise.py's; without them all noise is simulated.
RUNS=120 sets the logs in each cell, which go through the warm-ups, pauses and layouts at random.
"""

import csv
import json
import os
import random
import statistics
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from functools import partial
from itertools import accumulate

from common import Json, print_head, print_row, report_of, wandering_noise

RUNS = int(os.environ.get("RUNS", 120))
LENGTHS = (10, 20, 30, 100, 300, 1000, 10_000)  # without the warm-up
SLOWDOWN = 1.5
NOISE = 0.05

Times = list[float]
Noise = Callable[[int], Times]
# How much of the slowdown each point has, from 0 to 1.
Shape = Callable[[int], Times]


def step(count: int) -> Times:
    onset = random.uniform(0.2, 0.8) * count
    return [point >= onset for point in range(count)]


def ramp(count: int) -> Times:
    onset = random.choice([0, random.uniform(0, 0.6) * count])
    return [max(point - onset, 0) / (count - 1 - onset) for point in range(count)]


def ten_left(count: int) -> Times:
    return [point >= count - 10 for point in range(count)]


def warm_up(count: int) -> Times:
    first, steps, stage = random.uniform(2, 10), random.randint(3, 15), max(count // 10, 2)
    return random.choice([[], [first], [first] * steps, [8.0] * stage + [2.0] * stage,
                          [1 + (first - 1) * (1 - point / steps) ** 2 for point in range(steps)]])


def pauses(count: int) -> Times:
    every = max(count // 10, 8)
    return random.choice([[1.0] * count, [5.0 if point % every == 7 else 1 for point in range(count)],
                          [random.uniform(2, 10) if random.random() < 0.02 else 1 for _ in range(count)]])


def stamp(seconds: float) -> str:
    return (datetime(2025, 1, 1, 23) + timedelta(seconds=seconds)).isoformat(" ", "milliseconds")


# From a step's number, its seconds and the clock.
LAYOUTS: list[Callable[[int, float, float], str]] = [
    lambda number, took, _: f"step {number} loss 0.5 time {took:.4f}s",
    lambda number, took, _: f"iter={number} loss=0.5 speed={64 / took:.3f} samples/s",
    lambda number, took, _: json.dumps({"step": number, "loss": 0.5, "step_time_ms": round(1000 * took, 1)}),
    lambda number, _, clock: f"step: {number} | loss: 0.5 | elapsed: {clock:.3f}s",
    lambda number, _, clock: f"{stamp(clock)} - INFO - step {number} loss 0.5",
    lambda number, took, _: "step,loss,seconds_per_step\n" * (number == 1) + f"{number},0.5,{took:.4f}",
]


def write_log(noise: Noise, shape: Shape, count: int, size: float) -> str:
    factors = warm_up(count) + [1 + (size - 1) * share for share in shape(count)]
    times = [one * two * three for one, two, three in zip(factors, noise(len(factors)), pauses(len(factors)))]
    layout = random.choice(LAYOUTS)
    return "".join(layout(number, took, clock) + "\n"
                   for number, (took, clock) in enumerate(zip(times, accumulate(times)), 1))


def explain(log: str) -> Json:
    with tempfile.NamedTemporaryFile("w", suffix=".log") as file:
        file.write(log)
        file.flush()
        return report_of("explain", file.name, "--record", os.devnull)


def reports(noise: Noise, shape: Shape, count: int, sizes: list[float]) -> Iterator[Json]:
    logs = [write_log(noise, shape, count, size) for size in sizes]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return pool.map(explain, logs)


def has_drift(report: Json) -> bool:
    return any(finding["kind"] == "drift" for finding in report["findings"])


def bound_of(report: Json) -> float | None:
    bound: float | None = report["series"][0].get("none_above")
    return bound


def recorded_noise(jobs: list[Times], steps_in_a_line: int, count: int) -> Times:
    """A stretch of one job, as the means that it would print."""
    job = random.choice([job for job in jobs if len(job) >= count * steps_in_a_line])
    start = random.randint(0, len(job) - count * steps_in_a_line)
    return [statistics.fmean(job[first:first + steps_in_a_line]) / job[start]
            for first in range(start, start + count * steps_in_a_line, steps_in_a_line)]


def read_job(path: str) -> Times:
    own_warm_up = 20
    with open(path) as file:
        return [sum(map(float, row[1:])) for row in list(csv.reader(file))[1 + own_warm_up:]]


def share(count: int, of: int) -> str:
    return f"{100 * count / of:.3g}"


def level_cell(noise: Noise, count: int) -> str:
    some = list(reports(noise, step, count, [1] * RUNS))
    bounds = [bound for bound in map(bound_of, some) if bound]
    doubts = sum(not has_drift(one) and bool(one["unresolved"]) for one in some)
    return (f"{share(sum(map(has_drift, some)), RUNS)} / {share(doubts, RUNS)} / "
            + (f"{100 * statistics.median(bounds) - 100:.0f}%" if bounds else "-"))


def found_cell(noise: Noise, shape: Shape, count: int) -> str:
    return share(sum(map(has_drift, reports(noise, shape, count, [SLOWDOWN] * RUNS))), RUNS)


def false_bounds_cell(noise: Noise, shape: Shape, count: int) -> str:
    sizes = [random.uniform(1.05, SLOWDOWN) for _ in range(RUNS)]
    bounds = map(bound_of, reports(noise, shape, count, sizes))
    return share(sum(bound is not None and bound < size for bound, size in zip(bounds, sizes)), RUNS)


def main() -> None:
    random.seed(1)
    # Each with the most points that it has.
    noises: dict[str, tuple[Noise, int]] = {
        f"{deviation:.0%}, autocorrelation {correlation}":
            (partial(wandering_noise, deviation=deviation, correlation=correlation), max(LENGTHS))
        for deviation, correlation in ((NOISE, 0), (NOISE, 0.5), (NOISE, 0.9), (NOISE, 0.97), (0.1, 0.97))}
    jobs = [read_job(path) for path in sys.argv[1:]]
    for steps in (1, 20) if jobs else ():
        room_for_warm_up = 1.5
        noises[f"recorded, {steps} a line"] = (partial(recorded_noise, jobs, steps),
                                               int(max(map(len, jobs)) / steps / room_for_warm_up))

    def print_cells(name: str, noise: str, lengths: list[int], cell: Callable[..., str]) -> None:
        make, longest = noises[noise]
        print_row(name, *(cell(make, count=count) if count <= longest else "" for count in lengths))

    print_head("Level logs, of 100: drift / could not tell / the median bound", "Noise", *LENGTHS)
    for noise in noises:
        print_cells(noise, noise, list(LENGTHS), level_cell)

    long = [count for count in LENGTHS if count >= 30]
    some = [noise for noise in noises if not noise.startswith("10%") and not noise.endswith("0.9")]
    print_head(f"Slowdowns of {SLOWDOWN}x that are found, of 100", "Shape, noise", *long)
    for noise in some:
        for shape in (step, ramp, ten_left):
            print_cells(f"{shape.__name__}, {noise}", noise, long, partial(found_cell, shape=shape))

    print_head(f"Slowdowns of 1.05x to {SLOWDOWN}x that are above the bound of a 'No drift', of 100",
               "Shape, noise", 30, 300)
    for noise in some:
        for shape in (step, ramp):
            print_cells(f"{shape.__name__}, {noise}", noise, [30, 300],
                        partial(false_bounds_cell, shape=shape))


if __name__ == "__main__":
    main()
