#!/usr/bin/env python3
"""Runs benchdnn's own problems with both tools: beside_benchdnn.py BENCHDNN INPUTS PREFIX [DRAWN [SEED]].

INPUTS is oneDNN's tests/benchdnn/inputs, and BENCHDNN must load the library in PREFIX. It counts the cases of
the harness files that backlash accepts. Then it draws some that benchdnn runs here, and compares the
implementations and the fastest executions, in alternation."""

import os
import random
import statistics
import subprocess
import sys
from collections import Counter
from pathlib import Path

from common import Json, print_head, print_row, report_of

KINDS = "conv deconv ip matmul rnn binary pool bnorm lnorm eltwise softmax reorder sum concat".split()
WITHOUT_DIRECTION = ("matmul", "binary", "reorder", "sum", "concat")
PINNED = {"OMP_PLACES": "cores", "OMP_PROC_BIND": "close"}
ROUNDS = 5
MS_FOR_EACH = 150
LONGEST_MS = 500


def arguments_for(case: str) -> list[str]:
    kind, rest = case.split(":", 1)
    descriptor, rest = rest.split(",dir=", 1)
    direction, *options = rest.split(",")
    if kind not in WITHOUT_DIRECTION:
        options.append(f"{'prop' if kind == 'rnn' else 'dir'}={direction}")
    return [f"--{kind}", "--mode=P", "--allow-enum-tags-only=0", f"--max-ms-per-prb={MS_FOR_EACH}",
            "--perf-template=took,%-time%,%impl%", *(f"--{option.replace('/', ',')}" for option in options),
            descriptor]


def by_benchdnn(case: str) -> tuple[float, str] | None:
    try:
        output = subprocess.run([sys.argv[1], *arguments_for(case)], capture_output=True, text=True,
                                timeout=20, env=os.environ | PINNED).stdout
    except subprocess.TimeoutExpired:
        return None
    lines = [line for line in output.splitlines() if line.startswith("took,")] or [",0,"]
    _, ms, impl = lines[-1].split(",")
    return (float(ms), impl) if ms[0].isdigit() and 0 < float(ms) < LONGEST_MS else None


def by_backlash(case: str) -> tuple[float, str] | None:
    entry: Json = report_of("run", case, "--onednn", sys.argv[3], "--no-remedies", "--record", "/dev/null",
                            "--budget", f"{2 * MS_FOR_EACH}ms")["cases"][0]
    return next(((one["min_ms"], one["impl"]) for one in entry.get("passes", {}).values()), None)


def accepted_cases() -> list[str]:
    files = [file for kind in KINDS for file in sorted(Path(sys.argv[2], kind).glob("harness_*"))]
    cases = [case for file in files for case in report_of("run", "--suite", str(file), "--list")["cases"]]
    accepted = [case["id"] for case in cases if "skipped" not in case]
    print(f"Of {len(cases)} cases in {len(files)} files, {len(accepted) / len(cases):.1%} are accepted.")
    for reason, count in Counter(case["skipped"] for case in cases if "skipped" in case).most_common(8):
        print(f"- {count}: {reason}")
    return [case for case in accepted if ",dir=" in case]


def main() -> None:
    wanted, seed = (int(word) for word in [*sys.argv[4:], *["40", "1"][len(sys.argv[4:]):]])
    cases = accepted_cases()
    random.Random(seed).shuffle(cases)
    print_head("Beside benchdnn", "Case", "benchdnn's implementation", "Ours", "benchdnn's ms", "Ratio")
    ratios: list[float] = []
    drawn = alike = only_theirs = 0
    for case in cases:
        drawn += 1
        if not by_benchdnn(case):
            continue
        rounds = [(by_backlash(case), by_benchdnn(case)) for _ in range(ROUNDS)]
        pairs = [(ours, theirs) for ours, theirs in rounds if ours and theirs]
        if not pairs:
            only_theirs += 1
            print_row(case, "runs", "skipped", "", "")
            continue
        (_, our_impl), (ms, impl) = pairs[0]
        alike += our_impl == impl
        ratios.append(statistics.median(ours[0] / theirs[0] for ours, theirs in pairs))
        print_row(case, impl, "the same" if our_impl == impl else our_impl, f"{ms:.3g}", f"{ratios[-1]:.2f}")
        if len(ratios) == wanted:
            break
    print(f"\nOf {drawn} drawn, both ran {len(ratios)} and only benchdnn {only_theirs}. {alike} had the same "
          f"implementation. The median ratio is {statistics.median(ratios):.3f}, and "
          f"{sum(abs(ratio - 1) > 0.15 for ratio in ratios)} are off by more than 15%.")


if __name__ == "__main__":
    main()
