#!/usr/bin/env python3
"""What `watch --prove` says of the loops in torch_faults.py: watch_trust.py PYTHON [TRIAL=RUNS...].

A trial is a loop, `neighbour` or `sweep`. With RECORDS set to a folder, the records are kept there, and one
that is there already is judged again in place of a run."""

import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from common import BACKLASH, Json, print_head, print_row, report_of

SCRIPT = Path(__file__).resolve().parent / "torch_faults.py"
SECONDS = 60
CAUSES = {"total_loss": "leak", "summed_list": "growing_work", "growing_tensor": "growing_work",
          "hook_in_each_step": "growing_work", "kept_graph": "growing_work",
          "varied_shapes": "primitive_creation", "ever_more_objects": "gc", "growing_checkpoint": "io",
          "growing_dataset": "data", "denormals": "denormals", "too_many_threads": "oversubscription",
          "changed_affinity": "affinity", "neighbour": "contention"}


def watch(trial: str, run: int, size: float, folder: str) -> Json:
    record = Path(os.environ.get("RECORDS", folder), f"{trial}-{run}.jsonl")
    loop = {"neighbour": "healthy", "sweep": "summed_list"}.get(trial, trial)
    busy = f"sleep {SECONDS // 2}; while :; do :; done" if trial == "neighbour" else "true"
    if not record.exists():
        with subprocess.Popen(["sh", "-c", busy]) as neighbour:
            subprocess.run([BACKLASH, "watch", "--prove", "--record", record, "--", sys.argv[1], SCRIPT, loop,
                            str(SECONDS), str(size)], stderr=subprocess.DEVNULL, check=True)
            neighbour.kill()
    return report_of("report", str(record))


def first_finding(report: Json, loop: str) -> str:
    if not report["findings"]:
        return "could not tell" if report["unresolved"] else "nothing"
    finding = report["findings"][0]
    cause = next((one for one in finding["causes"] if one["status"] in ("confirmed", "suspected")), None)
    place = (finding["where"] or [{}])[0]
    is_its_line = place.get("file") == str(SCRIPT) and (
        f"# {loop}" in SCRIPT.read_text().splitlines()[place["line"] - 1])
    blame = f": {cause['cause']} {cause['status']}" if cause else ""
    return f"{finding['kind']}{blame}{' at its line' if is_its_line else ''}"


def wrongly_confirmed(report: Json, trial: str) -> list[str]:
    return [cause["cause"] for finding in report["findings"] for cause in finding["causes"]
            if cause["status"] == "confirmed" and cause["cause"] != CAUSES.get(trial)]


def late_over_early(report: Json) -> str:
    first = (report["findings"] or [{}])[0]
    return f"{first['ratio']:.2f}" if "ratio" in first else "-"


def main() -> None:
    usual = [*(f"{trial}=3" for trial in CAUSES), "healthy=20", "sweep=6"]
    print_head("Watched jobs", "Loop", "First finding", "Others confirmed", "Its size")
    with tempfile.TemporaryDirectory() as folder:
        for trial, runs in (word.split("=") for word in sys.argv[2:] or usual):
            numbers = range(*map(int, runs.split(":")))
            sizes = {"healthy": numbers, "neighbour": [0] * len(numbers),
                     "sweep": [0.5 ** (number + 1) for number in numbers]}.get(trial, [1] * len(numbers))
            reports = [watch(trial, run, size, folder) for run, size in zip(numbers, sizes)]
            loop = "summed_list" if trial == "sweep" else trial
            firsts = Counter(first_finding(report, loop) for report in reports)
            wrong = [cause for report in reports for cause in wrongly_confirmed(report, trial)]
            print_row(trial, ", ".join(f"{count} {words}" for words, count in firsts.most_common()),
                      ", ".join(wrong) or "none", " ".join(map(late_over_early, reports)))


if __name__ == "__main__":
    main()
