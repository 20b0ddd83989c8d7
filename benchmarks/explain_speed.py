#!/usr/bin/env python3
"""How fast `backlash explain` reads large files, and in how much memory.

Usage: explain_speed.py [PATH/TO/verbose_converter.py]. It needs 1.2 GB in the temporary folder.
"""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from common import BACKLASH

CONVERTER = os.path.abspath(sys.argv[1]) if len(sys.argv) > 1 else None
LINES_IN_A_GIGABYTE = 3_420_000


def verbose_log() -> Iterator[str]:
    """A network of 300 convolutions, with timestamps."""
    now = 1.7e12
    while True:
        for layer in range(300):
            for prop in ("forward_training", "backward_data", "backward_weights"):
                ms = random.uniform(1, 1.2)
                now += ms * 1.3
                yield (f"onednn_verbose,v1,{now:.6f},primitive,exec,cpu,convolution,jit:avx2,{prop},"
                       "src:f32:a:blocked:aBcd8b::f0 wei:f32:a:blocked:ABcd8b8a::f0 bia:undef::undef::: "
                       "dst:f32:a:blocked:aBcd8b::f0,,alg:convolution_direct,"
                       f"mb8_ic{8 * layer + 8}oc64_ih28oh28kh3sh1dh0ph1_iw28ow28kw3sw1dw0pw1,{ms:g}\n")


def table() -> Iterator[str]:
    yield "step,forward_ms,backward_ms,loss\n"
    for step in range(1, sys.maxsize):
        yield f"{step},{random.uniform(2, 3):.3f},{random.uniform(4, 6):.3f},{random.random():.4f}\n"


def shapes() -> Iterator[str]:
    """Convolutions, of which a quarter have a gap."""
    yield "W,H,C,N,K,R,S,forward_ms,backward_ms\n"
    for row in range(sys.maxsize):
        ms = random.uniform(1, 2)
        yield f"{8 + row % 200},{8 + row // 200},16,4,32,3,3,{ms:.3f},{ms * (2 if row % 4 else 20):.3f}\n"


def chrome_trace() -> Iterator[str]:
    """Steps of 500 layers, as a list without its end."""
    yield "[\n"
    now = 0.0
    for step in range(sys.maxsize):
        spans = [(f"ProfilerStep#{step}", now, 1e6)]
        spans += [("aten::addmm", now + 500 * layer, 400) for layer in range(500)]
        spans += [("AddmmBackward0", now + 3e5 + 1000 * layer, 800) for layer in range(500)]
        now += 1e6
        for name, start, length in spans:
            yield json.dumps({"ph": "X", "cat": "cpu_op", "name": name, "pid": 1, "tid": 1, "ts": start,
                              "dur": length, "args": {"External id": step, "Sequence number": step,
                                                      "Input Dims": [[512], [64, 256], [256, 512]]}}) + ",\n"


def training_log() -> Iterator[str]:
    for step in range(1, sys.maxsize):
        yield f"step {step} | loss {random.random():.4f} | {random.uniform(900, 1100):.1f} samples/s\n"


def measure(command: list[str]) -> tuple[float, float]:
    """Seconds, and the peak resident memory in MB."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{' '.join(command)} failed")
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6


def report(name: str, lines: int, file: Path, commands: dict[str, list[str]]) -> None:
    rounds = [{tool: measure(command) for tool, command in commands.items()} for _ in range(3)]
    size = file.stat().st_size / 1e6
    for tool in commands:
        seconds = statistics.median(one[tool][0] for one in rounds)
        memory = max(one[tool][1] for one in rounds)
        print(f"| {name} | {tool} | {lines:,} | {size:.0f} | {seconds:.2f} | {size / seconds:.0f} "
              f"| {memory:.0f} |", flush=True)


def main() -> None:
    random.seed(1)
    inputs: list[tuple[str, Callable[[], Iterator[str]], list[int]]] = [
        ("Verbose log", verbose_log, [LINES_IN_A_GIGABYTE // share for share in (100, 10, 1)]),
        ("Table", table, [100_000, 1_000_000]),
        ("Table of shapes", shapes, [5_000, 50_000]),
        ("Chrome trace", chrome_trace, [500_000, 5_000_000]),
        ("Training log", training_log, [100_000, 1_000_000])]
    print("| Input | Tool | Lines | MB | Seconds | MB/s | Peak memory, MB |")
    print("| --- | --- | ---: | ---: | ---: | ---: | ---: |")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        file = Path("input")
        for name, generate, sizes in inputs:
            for lines in sizes:
                with file.open("w") as output:
                    output.writelines(islice(generate(), lines))
                commands = {"backlash": [BACKLASH, "explain", str(file), "--fail-on", "none"]}
                # It holds the whole log in memory, so it gets only the smallest.
                if CONVERTER and generate is verbose_log and lines == sizes[0]:
                    commands["verbose_converter"] = [sys.executable, CONVERTER, "-i", str(file),
                                                     "-g", "breakdown"]
                report(name, lines, file, commands)


if __name__ == "__main__":
    main()
