#!/usr/bin/env python3
"""A worker that times a PyTorch module's forward and backward passes. Copy it, and fill in MODULES.

    backlash compare examples/torch_worker.py examples/torch_worker.py --new-env CHANNELS_LAST=1
"""

import json
import os
import socket
import sys
import time
from typing import Any, Callable

import torch

PASSES = ["fwd", "bwd"]
# For each case, what makes the module, and the shape of its input.
MODULES: dict[str, tuple[Callable[[], Any], tuple[int, ...]]] = {
    "depthwise 7x7": (lambda: torch.nn.Conv2d(96, 96, 7, padding=3, groups=96), (8, 96, 28, 28)),
}


class Step:
    def __init__(self, name: str) -> None:
        make_module, shape = MODULES[name]
        torch.manual_seed(0)  # both sides must get the same problem
        layout = torch.channels_last if os.environ.get("CHANNELS_LAST") else torch.contiguous_format
        self.module = make_module().to(memory_format=layout)
        self.input = torch.randn(shape).contiguous(memory_format=layout).requires_grad_()
        self.output = self.module(self.input)
        self.output_gradient = torch.randn(self.output.shape).contiguous(memory_format=layout)
        self.gradients: tuple[Any, ...] = ()

    def time(self, name: str) -> float:
        start = time.perf_counter()
        if name == "fwd":
            self.output = self.module(self.input)
        else:
            inputs = [self.input, *self.module.parameters()]
            self.gradients = torch.autograd.grad(self.output, inputs, self.output_gradient, retain_graph=True)
        return (time.perf_counter() - start) * 1000

    def digest(self) -> dict[str, list[float]]:
        """A few random projections of each result: close for two tensors only if the tensors are close."""
        outputs = {}
        for number, tensor in enumerate([self.output, *self.gradients]):
            values = tensor.detach().reshape(-1).double()
            random = torch.Generator().manual_seed(number)
            outputs[str(number)] = (torch.randn(8, len(values), generator=random).double() @ values).tolist()
        return outputs


class Server:
    step: Step

    def answer(self, request: dict[str, Any]) -> dict[str, Any]:
        if request["op"] == "cases":
            return {"cases": {name: PASSES for name in MODULES}}
        if request["op"] == "prepare":
            self.step = Step(request["id"])
            return {"passes": {name: {} for name in PASSES}}
        if request["op"] == "first_run":
            return {"first_ms": {name: self.step.time(name) for name in PASSES}}
        if request["op"] == "time":
            return {"ms": [self.step.time(request["pass"]) for _ in range(request["repeats"])]}
        if request["op"] == "digest":
            return {"outputs": self.step.digest()}
        if request["op"] == "probe":
            return {"probe": {}}
        return {"error": f"this worker has no {request['op']}"}


def main() -> None:
    if "BACKLASH_FD" not in os.environ:
        sys.exit(__doc__)
    channel = socket.socket(fileno=int(os.environ["BACKLASH_FD"]))

    def send(message: dict[str, Any]) -> None:
        channel.sendall(json.dumps(message).encode() + b"\n")

    library = {"name": "PyTorch", "version": torch.__version__}
    send({"protocol": 1, "library": library, "threads": torch.get_num_threads()})
    server = Server()
    for line in channel.makefile(encoding="utf-8"):
        send(server.answer(json.loads(line)))


if __name__ == "__main__":
    main()
