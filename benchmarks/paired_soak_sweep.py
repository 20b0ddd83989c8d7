#!/usr/bin/env python3
"""How often a paired soak finds drift in noise, and how small a decay or a leak it finds, beside a lone soak.

Usage: paired_soak_sweep.py RECORD... The records are of identical sides, as `RECORDS=FOLDER
paired_soak_trust.sh same=40` makes them. RUNS=20 sets the runs for each size; clean series get 15 times that.
"""

import copy
import json
import math
import os
import random
import sys
import tempfile
from pathlib import Path

from common import Json, Sweep, print_head, print_row, report_of

RUNS = int(os.environ.get("RUNS", 20))
COLD_STRETCHES = 6
# What a stretch measured, as against where in the run it stands.
TIMES = ("pace", "arithmetic_ms", "memory_ms", "threads", "system")


def read_comparison(path: Path) -> list[Json]:
    """Without its experiments, which were made on the sides as they really were."""
    entries = [json.loads(line) for line in path.read_text().splitlines()]
    kept = [entry for entry in entries if entry["type"] not in ("paired_trial", "pair")]
    return kept[:3] + [next(entry for entry in entries if entry["type"] == "pair")] + kept[3:]


def stretches_in(record: list[Json]) -> list[Json]:
    return [entry for entry in record if entry["type"] == "paired_stretch"]


def redrawn(record: list[Json]) -> list[Json]:
    """The same noise as another series: begun anywhere, perhaps backwards or with the sides swapped."""
    drawn = copy.deepcopy(record)
    noise = stretches_in(record)[COLD_STRETCHES:]
    start = random.randrange(len(noise))
    noise = (noise[start:] + noise[:start])[::random.choice((1, -1))]
    sign, sides = random.choice(((1, ("base", "new")), (-1, ("new", "base"))))
    for stretch, source in zip(stretches_in(drawn)[COLD_STRETCHES:], noise):
        stretch["log_ratio"] = sign * source["log_ratio"]
        stretch["usual_part_ms"] = source["usual_part_ms"]
        stretch["part_log_ratios"] = [sign * value for value in source["part_log_ratios"]]
        for side, other in zip(("base", "new"), sides):
            times = {key: source[other][key] for key in TIMES if key in source[other]}
            stretch[side].update(copy.deepcopy(times))
    return drawn


def planted(record: list[Json], percent: float = 0, bytes_a_step: float = 0) -> list[Json]:
    for stretch in stretches_in(record):
        side = stretch["new"]
        factor = 1 + percent / 100 * side["seconds"] / 60
        stretch["log_ratio"] += math.log(factor)
        stretch["part_log_ratios"] = [value + math.log(factor) for value in stretch["part_log_ratios"]]
        side["pace"]["step_ms"] *= factor
        side["pace"]["part_ms"] = [ms * factor for ms in side["pace"]["part_ms"]]
        for amount in ("in_use_bytes", "held_bytes", "resident_bytes"):
            side["allocator"][amount] += bytes_a_step * side["steps"]
    return record


def alone(record: list[Json], side: str) -> list[Json]:
    """One side as the record of a soak by itself, at the comparison's threshold."""
    by_type = {entry["type"]: entry for entry in record}
    plan = {**by_type["paired_soak"][side], "type": "soak", "threshold": by_type["compare"]["threshold"]}
    return [{**record[0], "command": "soak"}, by_type["context"], plan,
            *({**stretch[side], "type": "stretch"} for stretch in stretches_in(record)), by_type["end"]]


def kinds_in(record: list[Json]) -> set[str]:
    with tempfile.NamedTemporaryFile("w", suffix=".jsonl") as file:
        file.writelines(json.dumps(entry) + "\n" for entry in record)
        file.flush()
        return {finding["kind"] for finding in report_of("report", file.name)["findings"]}


def sweep(records: list[list[Json]], kind: str, table: Sweep) -> None:
    def drawn(size: float) -> list[Json]:
        record = redrawn(random.choice(records))
        return planted(record, percent=size) if kind == "drift" else planted(record, bytes_a_step=size)

    def is_found_apart(size: float) -> bool:
        record = drawn(size)
        return kind in kinds_in(alone(record, "new")) and kind not in kinds_in(alone(record, "base"))

    table.row("A paired soak", lambda size: kind in kinds_in(drawn(size)))
    table.row("Two soaks apart, without experiments", is_found_apart)


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    random.seed(1)
    records = [read_comparison(Path(path)) for path in sys.argv[1:]]
    series = 15 * RUNS
    false = sum(bool(kinds_in(redrawn(records[i % len(records)])) & {"drift", "memory", "improvement"})
                for i in range(series))
    print_head("Identical sides", "Series", "With a false verdict")
    print_row(series, false)
    sweep(records, "drift", Sweep("A decay over a minute", (50, 30, 3, 2, 1.5), "%", RUNS))
    sweep(records, "memory", Sweep("A leak, by the bytes of a step", (4000, 1000, 100, 30, 10), " B", RUNS))


if __name__ == "__main__":
    main()
