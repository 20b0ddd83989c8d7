#!/usr/bin/env python3
"""Times LeNet's training step in backlash and in PyTorch, in alternation. It needs torch."""

import json
import statistics
import subprocess
import time

import torch
from torch import nn

from common import BACKLASH

ROUNDS = 9
SECONDS = 1.5


def backlash_step_ms(batch: int) -> float:
    options = f"soak --batch {batch} --duration {SECONDS}s --no-experiments --format json --record /dev/null"
    # So short a soak has a step time, but no verdict, and gives status 3.
    report = subprocess.run([BACKLASH, *options.split()], capture_output=True, check=False).stdout
    return float(json.loads(report)["training"]["step_ms"])


def torch_step_ms(batch: int, layout: torch.memory_format) -> float:
    """The median step, on a batch that is already loaded."""
    model = nn.Sequential(
        nn.Conv2d(1, 20, 5), nn.MaxPool2d(2), nn.Conv2d(20, 50, 5), nn.MaxPool2d(2),
        nn.Flatten(), nn.Linear(800, 500), nn.ReLU(), nn.Linear(500, 10),
    ).to(memory_format=layout)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01, momentum=0.9)
    images, labels = torch.rand(batch, 1, 28, 28), torch.randint(10, (batch,))
    steps: list[float] = []
    while sum(steps) < SECONDS:
        start = time.perf_counter()
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(images), labels).backward()
        optimizer.step()
        steps.append(time.perf_counter() - start)
    return statistics.median(steps) * 1000


def main() -> None:
    print(f"|Batch|backlash, ms|PyTorch {torch.__version__}, ms|Ratio|With channels_last, ms|Ratio|")
    print("|---:" * 6 + "|")
    for batch in (10, 64):
        rounds = []
        for _ in range(ROUNDS):
            plain = torch_step_ms(batch, torch.contiguous_format)
            ours = backlash_step_ms(batch)
            tuned = torch_step_ms(batch, torch.channels_last)
            rounds.append((ours, plain, plain / ours, tuned, tuned / ours))
        print(f"|{batch}|" + "".join(f"{statistics.median(column):.2f}|" for column in zip(*rounds)))


if __name__ == "__main__":
    main()
