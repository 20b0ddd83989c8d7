#!/usr/bin/env python3
"""Prints the phase times of a healthy PyTorch job, step by step: real noise for series_trust.py."""

import argparse
import time
from collections.abc import Callable

import torch
from torch import nn

CLASSES = 10
# Each model with the shape of its batch. They are small, so that a minute has thousands of steps.
MODELS: dict[str, Callable[[], tuple[nn.Module, tuple[int, ...]]]] = {
    "mlp": lambda: (nn.Sequential(nn.Linear(784, 1024), nn.ReLU(), nn.Linear(1024, CLASSES)), (64, 784)),
    "convnet": lambda: (nn.Sequential(nn.Conv2d(3, 32, 3), nn.BatchNorm2d(32), nn.ReLU(),
                                      nn.Conv2d(32, 32, 3, 2), nn.ReLU(), nn.Flatten(),
                                      nn.LazyLinear(CLASSES)), (16, 3, 32, 32)),
    "transformer": lambda: (nn.Sequential(nn.TransformerEncoderLayer(128, 4, 256, batch_first=True),
                                          nn.Flatten(), nn.LazyLinear(CLASSES)), (8, 32, 128)),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=MODELS)
    parser.add_argument("--seconds", type=float, default=100)
    parser.add_argument("--threads", type=int, default=1)
    arguments = parser.parse_args()
    torch.set_flush_denormal(True)
    torch.set_num_threads(arguments.threads)
    torch.manual_seed(0)
    model, shape = MODELS[arguments.model]()
    model(torch.randn(shape))
    optimiser = torch.optim.AdamW(model.parameters(), lr=1e-4)

    print("step,forward_ms,backward_ms,update_ms")
    step, end = 0, time.perf_counter() + arguments.seconds
    while time.perf_counter() < end:
        inputs, labels = torch.randn(shape), torch.randint(CLASSES, shape[:1])
        optimiser.zero_grad()
        marks = [time.perf_counter()]
        loss = nn.functional.cross_entropy(model(inputs), labels)
        marks.append(time.perf_counter())
        loss.backward()
        marks.append(time.perf_counter())
        optimiser.step()
        marks.append(time.perf_counter())
        step += 1
        print(step, *(f"{1000 * (stop - start):.4f}" for start, stop in zip(marks, marks[1:])), sep=",")


if __name__ == "__main__":
    main()
