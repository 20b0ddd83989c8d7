#!/usr/bin/env python3
"""How small a slowdown or a leak can be before it is missed, and how often drift is found in noise.

Usage: drift_sweep.py [RECORD...]. The records are of clean soaks, whose noise the faults are planted in;
`RECORDS=FOLDER soak_trust.sh clean=20` makes some. Without them, only `explain` is tried, on simulated logs.
RUNS=20 sets the runs for each size; clean logs get five times as many.
"""

import json
import os
import random
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from common import Json, Sweep, print_head, print_row, report_of, wandering_noise

RUNS = int(os.environ.get("RUNS", 20))
LOG_STEPS = 300
LOG_NOISE = 0.05
CORRELATIONS = (0, 0.5, 0.9, 0.97)
MACHINE_STEP = 1.3
PHASE_MS = {"forward": 10, "backward": 20, "update": 5}

# How much of a fault is there, from 0 to 1, when a share of the run is done. Each shape draws a new one.
Progress = Callable[[float], float]
Shape = Callable[[], Progress]


def step() -> Progress:
    onset = random.uniform(0.2, 0.8)
    return lambda done: done >= onset


def ramp() -> Progress:
    onset = random.uniform(0, 0.6)
    return lambda done: max(done - onset, 0) / (1 - onset)


def once_an_epoch() -> Progress:
    epochs, phase = random.randint(5, 15), random.random()
    return lambda done: int(done * epochs + phase) / epochs


def bursts() -> Progress:
    """At random times, and of random sizes."""
    lumps = [(random.random(), random.expovariate(1)) for _ in range(30)]
    total = sum(size for _, size in lumps)
    return lambda done: sum(size for at, size in lumps if at <= done) / total


def has_finding(report: Json, kind: str) -> bool:
    return any(finding["kind"] == kind for finding in report["findings"])


def read_soak(path: Path) -> list[Json]:
    """Without its experiments, which were made on the job as it really was."""
    entries = map(json.loads, path.read_text().splitlines())
    return [entry for entry in entries if entry["type"] not in ("intervention", "release")]


def slowed(stretch: Json, percent: float) -> Json:
    pace, factor = stretch["pace"], 1 + percent / 100
    return {**stretch, "pace": {**pace, "step_ms": pace["step_ms"] * factor,
                                "part_ms": [ms * factor for ms in pace["part_ms"]]}}


def leaked(stretch: Json, megabytes: float) -> Json:
    return {**stretch, "allocator": {name: value + megabytes * 1e6 if name.endswith("_bytes") else value
                                     for name, value in stretch["allocator"].items()}}


def report_planted(soak: list[Json], plant: Callable[[Json, float], Json], shape: Shape, size: float) -> Json:
    progress = shape()
    seconds = max(entry["seconds"] for entry in soak if entry["type"] == "stretch")
    with open("soak.jsonl", "w") as record:
        for entry in soak:
            if entry["type"] == "stretch":
                entry = plant(entry, size * progress(entry["seconds"] / seconds))
            print(json.dumps(entry, separators=(",", ":")), file=record)
    return report_of("report", "soak.jsonl")


def sweep_soaks(soaks: list[list[Json]]) -> None:
    def reports(plant: Callable[[Json, float], Json], shape: Shape, size: float) -> list[Json]:
        return [report_planted(soaks[run % len(soaks)], plant, shape, size) for run in range(RUNS)]

    clean = [report_planted(soak, slowed, step, 0) for soak in soaks]
    print_head("Soaks as they were recorded", "Records", "Drift", "Could not tell", "Memory")
    print_row(len(soaks), sum(has_finding(report, "drift") for report in clean),
              sum(bool(report["unresolved"]) for report in clean),
              sum(has_finding(report, "memory") for report in clean))

    sweep = Sweep("Slowdowns found in a soak's series alone, with no experiment to prove them",
                  (200, 100, 50, 30, 20, 10, 5), "%", RUNS)
    for shape in (step, ramp):
        by_size = [reports(slowed, shape, size) for size in sweep.sizes]
        sweep.counted_row(f"{shape.__name__}: drift",
                          [sum(has_finding(one, "drift") for one in some) for some in by_size])
        sweep.counted_row(f"{shape.__name__}: drift, or could not tell",
                          [sum(has_finding(one, "drift") or bool(one["unresolved"]) for one in some)
                           for some in by_size])

    sweep = Sweep("Leaks found in a soak, by what they lose in all", (1000, 100, 30, 10, 5, 2), " MB", RUNS)
    for name, shape in {"even": ramp, "once an epoch": once_an_epoch, "in bursts": bursts}.items():
        sweep.counted_row(name, [sum(has_finding(one, "memory") for one in reports(leaked, shape, size))
                                 for size in sweep.sizes])


def explain(columns: dict[str, list[float]]) -> Json:
    with open("log.csv", "w") as log:
        print("step", *(f"{name}_ms" for name in columns), sep=",", file=log)
        for number, row in enumerate(zip(*columns.values()), 1):
            print(number, *(f"{ms:.4f}" for ms in row), sep=",", file=log)
    return report_of("explain", "log.csv", "--record", os.devnull)


def logged_times(ms: float, correlation: float, shape: Shape, percent: float) -> list[float]:
    progress = shape()
    return [ms * noise * (1 + percent / 100 * progress(number / LOG_STEPS))
            for number, noise in enumerate(wandering_noise(LOG_STEPS, LOG_NOISE, correlation))]


def drifts_in_one_column(correlation: float, shape: Shape, percent: float) -> bool:
    return has_finding(explain({"time": logged_times(35, correlation, shape, percent)}), "drift")


def explain_phases(correlation: float, shape: Shape, percent: float) -> Json:
    """The fault is in the update. The machine has a step too, of which each phase feels 30% to 100%."""
    machine = step()
    columns = {}
    for phase, usual_ms in PHASE_MS.items():
        felt = MACHINE_STEP ** random.uniform(0.3, 1)
        times = logged_times(usual_ms, correlation, shape, percent if phase == "update" else 0)
        columns[phase] = [ms * felt ** machine(number / LOG_STEPS) for number, ms in enumerate(times)]
    return explain(columns)


def blamed_phases(report: Json) -> set[str]:
    """Those whose finding is of their time against another phase's, which should rule out the machine."""
    ratios = {finding.get("ratio") for finding in report["findings"] if finding["kind"] == "drift"}
    return {phase for phase in PHASE_MS for series in report["series"]
            if series["name"].startswith(phase) and " against " in series["name"]
            and series.get("ratio") in ratios}


def blames_update(correlation: float, shape: Shape, percent: float) -> bool:
    return "update" in blamed_phases(explain_phases(correlation, shape, percent))


def sweep_logs() -> None:
    runs = 5 * RUNS
    print_head(f"False drift in {runs} logs of {LOG_STEPS} steps with {LOG_NOISE:.0%} of noise",
               "Autocorrelation", "One column", "Three, with a machine step: any drift", "A phase blamed")
    for correlation in CORRELATIONS:
        phases = [explain_phases(correlation, step, 0) for _ in range(runs)]
        print_row(correlation, sum(drifts_in_one_column(correlation, step, 0) for _ in range(runs)),
                  sum(has_finding(report, "drift") for report in phases),
                  sum(bool(blamed_phases(report)) for report in phases))

    for title, is_found in (("Slowdowns found in one column", drifts_in_one_column),
                            ("Slowdowns of the update that are blamed on it", blames_update)):
        sweep = Sweep(title, (200, 100, 50, 30, 20, 10, 5), "%", RUNS)
        for shape in (step, ramp):
            for correlation in CORRELATIONS:
                sweep.row(f"{shape.__name__}, autocorrelation {correlation}",
                          partial(is_found, correlation, shape))


def main() -> None:
    soaks = [read_soak(Path(path)) for path in sys.argv[1:]]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        random.seed(1)
        sweep_logs()
        if soaks:
            sweep_soaks(soaks)


if __name__ == "__main__":
    main()
