#!/usr/bin/env python3
"""How large the reports of a day-long soak and of a 1,000-case comparison are, and how long they take.

Both records are short real ones, repeated to that size.
"""

import json
import os
import random
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from common import BACKLASH

SECONDS_IN_A_STRETCH = 4  # as in any long soak

Entry = dict[str, Any]


def record_of(*arguments: str) -> list[Entry]:
    # Only its samples are wanted, so it may be too short to judge.
    done = subprocess.run([BACKLASH, *arguments, "--record", f"{arguments[0]}.jsonl", "--fail-on", "none"],
                          check=False, capture_output=True)
    assert done.returncode in (0, 3), done.stderr
    return [json.loads(line) for line in Path(f"{arguments[0]}.jsonl").read_text().splitlines()]


def long_soak() -> Iterator[Entry]:
    entries = record_of("soak", "--model", "lenet", "--duration", "8s", "--no-experiments")
    stretches = [entry for entry in entries if entry["type"] == "stretch"]
    yield from (entry for entry in entries if entry["type"] != "stretch")
    for seconds in range(SECONDS_IN_A_STRETCH, 24 * 3600, SECONDS_IN_A_STRETCH):
        yield random.choice(stretches[2:]) | {"seconds": seconds, "steps": 80 * seconds}


def wide_comparison() -> Iterator[Entry]:
    """In one case in five, every pass is slower."""
    entries = record_of("compare", "system", "system", "conv:mb2ic64ih32oc64kh3ph1")
    cases = [{"id": f"conv:mb{number + 1}ic64ih32oc64kh3ph1"} for number in range(1000)]
    for entry in entries:
        if entry["type"] == "compare":
            entry |= {"cases": cases, "passes": 3 * len(cases)}
        if entry["type"] != "pair":
            yield entry
    pairs = [json.dumps(entry) for entry in entries if entry["type"] == "pair"]
    for index in range(len(cases)):
        for line in [pairs[0], *random.choices(pairs[1:], k=15)]:
            pair = json.loads(line) | {"index": index}
            for turns in pair["new"]["side"]["turns"].values():
                turns["ms"] = [round(ms * (1.2 if index % 5 == 0 else 1), 6) for ms in turns["ms"]]
            yield pair


def main() -> None:
    print("| Record | Its MB | Format | kB | Seconds |\n| --- | ---: | --- | ---: | ---: |")
    for name, generate in {"A day's soak": long_soak, "1,000 cases compared": wide_comparison}.items():
        record = Path("large.jsonl")
        record.write_text("".join(json.dumps(entry, separators=(",", ":")) + "\n" for entry in generate()))
        for output in (Path("report.html"), Path("report.md")):
            start = time.perf_counter()
            done = subprocess.run([BACKLASH, "report", record, "--output", output, "--fail-on", "none"],
                                  check=False)
            assert done.returncode in (0, 3)
            print(f"| {name} | {record.stat().st_size / 1e6:.0f} | {output.suffix[1:]} "
                  f"| {output.stat().st_size / 1e3:.0f} | {time.perf_counter() - start:.1f} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
