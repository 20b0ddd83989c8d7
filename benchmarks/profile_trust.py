#!/usr/bin/env python3
"""How well `backlash profile` agrees with timers, torch.profiler and perf.

Usage: profile_trust.py [--torch PYTHON] [--perf PATH] [--onednn PREFIX] [--refuse-perf]. That Python needs
torchvision too.
"""

import argparse
import itertools
import json
import re
import subprocess
import tempfile
from pathlib import Path

from common import BACKLASH, Json, print_head, print_row

JOB = Path(__file__).parent / "torch_models.py"
BUILD = Path(BACKLASH).parent.parent
MODELS = ("convnext_tiny", "resnet18", "mobilenet_v2", "transformer", "lstm")
DEAREST = 5
DEPTHWISE = re.compile(r"conv:g(\d+)mb\d+_?ic\1")


def profile(wrapper: list[str], *command: object, flags: tuple[str, ...] = ()) -> tuple[Json, list[str]]:
    """The report, and the job's output."""
    done = subprocess.run([*wrapper, BACKLASH, "profile", "--format", "json", "--record", "/dev/null", *flags,
                           "--", *map(str, command)], capture_output=True, text=True, check=True)
    return json.loads(done.stdout), done.stderr.splitlines()


def largest_difference(report: Json, lines: list[str]) -> str:
    """In points, from the shares by the job's own timers in as many steps."""
    steps = [json.loads(line) for line in lines if line.startswith("{")][-report["profile"]["steps"]:]
    whole = sum(sum(step.values()) for step in steps)
    return "{:.1f}".format(100 * max(abs(share - sum(step[phase] for step in steps) / whole)
                                     for phase, share in report["profile"]["phase_shares"].items()))


def lines_without_us(python: str, model: str, count: int) -> list[str]:
    with subprocess.Popen([python, JOB, model], stdout=subprocess.PIPE, text=True) as job:
        lines = list(itertools.islice(job.stdout or (), count))
        job.kill()
    return lines


def try_models(wrapper: list[str], python: str) -> None:
    print_head("Phases are off by so many points at most. A layer is near if torch.profiler gives it 90% of "
               "its fifth.", "Model", "Step ms", "Phases, same run", "Phases, apart", "Of its five dearest",
               "Near them", "Named", "Gaps in depthwise layers", "Other findings")
    for model in MODELS:
        report, lines = profile(wrapper, python, JOB, model)
        found = report["profile"]
        theirs = json.loads(subprocess.run([python, JOB, model, "layers"], capture_output=True).stdout)
        fifth = sorted(theirs.values())[-DEAREST:][0]
        ours = [theirs.get(layer["name"], 0) for layer in found["layers"][:DEAREST]]
        others = [one for one in report["findings"] if not DEPTHWISE.match(one.get("case", ""))]
        print_row(model, round(found["step_ms"]), largest_difference(report, lines),
                  largest_difference(report, lines_without_us(python, model, found["steps"] + 5)),
                  sum(ms >= fifth for ms in ours), sum(ms >= 0.9 * fifth for ms in ours),
                  f"{found['named_share']:.1%}", len(report["findings"]) - len(others),
                  ", ".join(one.get("layer", one["summary"]) for one in others))


def try_faults(wrapper: list[str], python: str) -> None:
    print_head("The first finding", "Fault", "Finding", "Its lines")
    source = JOB.read_text().splitlines()
    for fault in ("hot-line", "slow-loader"):
        first = profile(wrapper, python, JOB, "lstm", fault)[0]["findings"][0]
        lines = [source[place["line"] - 1].strip() for place in first["where"]]
        print_row(fault, first["summary"], "; ".join(lines))


def try_soaks(wrapper: list[str], libraries: list[str]) -> None:
    print_head("Busy samples with a name, in `backlash soak`", "Model", *libraries)
    for model in ("lenet", "mlp", "lstm", "transformer"):
        soaks = [[BACKLASH, "soak", "--model", model, "--onednn", one, "--duration"] for one in libraries]
        for soak in soaks:  # so that its worker is built
            subprocess.run([*soak, "1s", "--record", "/dev/null"], capture_output=True)
        reports = [profile(wrapper, *soak, "10m", flags=("--duration", "4s"))[0] for soak in soaks]
        print_row(model, *(f"{report['profile']['named_share']:.1%}" for report in reports))


def try_beside_perf(wrapper: list[str], perf: str) -> None:
    """Both sample the same run, of tests that are all arithmetic, and leave out the same warm-up."""
    program = [BUILD / "tests/stats_test", "--gtest_repeat=-1", "--gtest_brief=1"]
    with tempfile.TemporaryDirectory() as folder:
        recording = [perf, "record", "--quiet", "--no-buildid-cache", "--event", "cpu-clock:u",
                     "--delay", "1100", "--output", f"{folder}/data", "--"]
        functions = profile(recording + wrapper, *program)[0]["profile"]["functions"]
        table = subprocess.check_output(
            [perf, "report", "--input", f"{folder}/data", "--comms", "stats_test", "--sort", "symbol",
             "--percentage", "relative", "--stdio", "--quiet"], text=True)
    print_head("The ten dearest functions by `perf report`, in percent", "Function", "perf", "backlash")
    for share, name in re.findall(r"([\d.]+)% +\[\.\] (.+?)(?:  |$)", table, re.MULTILINE)[:10]:
        ours = sum(one["self_share"] for one in functions if one["function"].endswith(name))
        print_row(name[:70], share, f"{100 * ours:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--torch")
    parser.add_argument("--perf")
    parser.add_argument("--onednn", action="append", default=[], help="a prefix to soak on too")
    parser.add_argument("--refuse-perf", action="store_true", help="as stock Debian and Docker do")
    arguments = parser.parse_args()
    wrapper = [str(BUILD / "tests/refusing"), "perf"] if arguments.refuse_perf else []
    if arguments.torch:
        try_models(wrapper, arguments.torch)
        try_faults(wrapper, arguments.torch)
    if arguments.perf:
        try_beside_perf(wrapper, arguments.perf)
    try_soaks(wrapper, ["system", *arguments.onednn])


if __name__ == "__main__":
    main()
