#!/usr/bin/env python3
"""A PyTorch job to watch: a 784-1024-1024-10 network with Adam at 3e-3, at batch 32 on Fashion-MNIST."""

import argparse
import gzip
import sys
import time

import torch

DATA = "/usr/share/datasets/fashion-mnist"
STEPS_IN_A_LINE = 25


def load(name: str, header_bytes: int) -> torch.Tensor:
    with gzip.open(f"{DATA}/train-{name}-ubyte.gz") as file:
        return torch.frombuffer(bytearray(file.read()), dtype=torch.uint8, offset=header_bytes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=3000)
    parser.add_argument("--threads", type=int)
    parser.add_argument("--leak", action="store_true", help="keep every step's activations")
    parser.add_argument("--in-turns", action="store_true", help="wait for a line of input before each row")
    arguments = parser.parse_args()
    if arguments.threads:
        torch.set_num_threads(arguments.threads)
    torch.manual_seed(0)
    images, labels = load("images-idx3", 16).view(-1, 784), load("labels-idx1", 8).long()
    nn = torch.nn
    body = nn.Sequential(nn.Linear(784, 1024), nn.ReLU(), nn.Linear(1024, 1024), nn.ReLU())
    head = nn.Linear(1024, 10)
    optimiser = torch.optim.Adam([*body.parameters(), *head.parameters()], lr=3e-3)

    kept = []
    print("step,forward_ms,backward_ms,update_ms,loss", flush=True)
    for last in range(STEPS_IN_A_LINE, arguments.steps + 1, STEPS_IN_A_LINE):
        if arguments.in_turns and not sys.stdin.readline():
            return
        seconds = [0.0, 0.0, 0.0]
        for _ in range(STEPS_IN_A_LINE):
            batch = torch.randint(len(labels), (32,))
            marks = [time.perf_counter()]
            optimiser.zero_grad()
            hidden = body(images[batch] / 255)
            loss = nn.functional.cross_entropy(head(hidden), labels[batch])
            marks.append(time.perf_counter())
            loss.backward()
            marks.append(time.perf_counter())
            optimiser.step()
            marks.append(time.perf_counter())
            seconds = [total + end - start for total, start, end in zip(seconds, marks, marks[1:])]
            if arguments.leak:
                kept.append(hidden)
        phases = ",".join(f"{1000 * total / STEPS_IN_A_LINE:.3f}" for total in seconds)
        print(f"{last},{phases},{loss.item():.4f}", flush=True)


if __name__ == "__main__":
    main()
