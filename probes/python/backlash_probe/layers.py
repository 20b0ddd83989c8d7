"""Times each module's forward and backward pass, without those of the modules that it calls.

A module's backward hooks would change the graph, and refuse operations in place. So the graph's own nodes are
timed: autograd numbers them as it makes them, which tells in whose forward pass that was."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from contextlib import suppress
from functools import partial
from time import monotonic_ns
from typing import Any, Callable, Iterable
from weakref import WeakKeyDictionary, ref

from .channel import Channel
from .kernels import KernelLog
from .work import describe_call

# A tag is twice a layer's number, and one more for its backward pass.
OUTSIDE = -1
NS_OF_A_HOOK = 10_000
NODES_FOR_A_HOOK = 4  # that can be walked in that time
SHARE_FOR_HOOKS = 0.02
# After so many steps the medians are known, and one step a second will do.
ENOUGH_STEPS = 60
# The messages have a limit.
MOST_LAYERS = 2000
MOST_LOG_BYTES = 30_000


class LayerNames:
    """Numbers the modules by their paths in the outermost one."""

    def __init__(self) -> None:
        self.of_module: WeakKeyDictionary[Any, int] = WeakKeyDictionary()
        self.numbers: dict[tuple[str, str], int] = {}
        self.facts: list[dict[str, Any]] = []
        self.models: Counter[str] = Counter()
        self.parents: WeakKeyDictionary[Any, Callable[[], Any]] = WeakKeyDictionary()

    def note_parent(self, parent: Any, _name: str, child: Any) -> None:
        with suppress(TypeError):  # None, or a module without a hash
            self.parents[child] = ref(parent)

    def add_outermost(self, module: Any) -> None:
        """The model itself is never called where a method such as `training_step` calls its parts."""
        line = [module]
        while (parent := self.parents.get(line[-1], lambda: None)()) is not None and parent not in line:
            line.append(parent)
        self.add_root(next(one for one in reversed(line) if module in one.modules()))

    def add_root(self, root: Any) -> None:
        name = type(root).__name__
        if name in ("DistributedDataParallel", "DataParallel"):
            return self.add_root(root.module) if root.module not in self.of_module else None
        # A loss that is made anew for each step stays one layer.
        if next(root.parameters(), None) is not None:
            self.models[name] += 1
            name += str(self.models[name]) if self.models[name] > 1 else ""
        for path, module in root.named_modules():
            if (name, path) not in self.numbers and len(self.facts) < MOST_LAYERS:
                self.numbers[name, path] = len(self.facts)
                self.facts.append({"number": len(self.facts), "model": name, "path": path,
                                   "class": type(module).__name__, "is_leaf": not module._modules})
            if (name, path) in self.numbers:
                self.of_module.setdefault(module, self.numbers[name, path])


class LayerTimer:
    def __init__(self, torch: Any, channel: Channel) -> None:
        self.torch = torch
        self.channel = channel
        self.names = LayerNames()
        self.kernels = KernelLog(torch, is_wanted=not channel.is_watching)
        self.share_for_hooks = SHARE_FOR_HOOKS / 20 if channel.is_watching else SHARE_FOR_HOOKS
        self.next_number = torch.autograd._get_sequence_nr
        self.handles: list[Any] = []
        self.is_wanted: bool | None = None  # in a comparison, backlash chooses the steps
        self.start_over()

    def start_over(self) -> None:
        self.kernels.end()
        self.is_on = False
        self.describes = True  # until a step of training has told the layers' shapes and kernels
        self.timed_steps = 0
        self.started_ns = self.due_ns = 0
        self.clear()

    def give_up_step(self) -> None:
        self.due_ns = monotonic_ns() + int(self.hooks * NS_OF_A_HOOK / self.share_for_hooks)
        self.is_on = False
        self.clear()

    def clear(self) -> None:
        self.tag = self.channel.tags[1] = OUTSIDE
        self.since = monotonic_ns()
        self.hooks = 0
        self.ns: Counter[int] = Counter()
        self.calls: list[tuple[Any, int]] = []  # each with the tag to go back to
        self.first_nodes: list[int] = []
        self.owners: list[int] = []
        self.described: dict[int, dict[str, Any]] = {}

    def switch(self, tag: int, *_gradients: object) -> None:
        now = monotonic_ns()
        self.ns[self.tag] += now - self.since
        self.since = now
        self.hooks += 1
        if self.describes:
            self.note_kernels(tag)
        self.tag = self.channel.tags[1] = tag

    def note_kernels(self, next_tag: int) -> None:
        if log := self.kernels.end():
            facts = self.facts_of(self.tag)
            facts["kernels"] = facts.get("kernels", "") + log
        if next_tag != OUTSIDE and self.facts_of(next_tag)["is_leaf"]:
            self.kernels.begin()

    def facts_of(self, tag: int) -> dict[str, Any]:
        return self.described.setdefault(tag // 2, dict(self.names.facts[tag // 2]))

    def switch_forward(self, tag: int) -> None:
        self.switch(tag)
        if self.torch.is_grad_enabled():
            self.first_nodes.append(self.next_number())
            self.owners.append(tag if tag == OUTSIDE else tag - tag % 2)

    def enter(self, module: Any) -> None:
        if not self.calls and module not in self.names.of_module:
            self.names.add_outermost(module)
        number = self.names.of_module.get(module)
        self.calls.append((module, self.tag))
        if number is not None:
            self.switch_forward(2 * number)

    def leave(self, module: Any, arguments: object, result: object) -> None:
        if not self.calls or self.calls[-1][0] is not module:
            return
        outer = self.calls.pop()[1]
        if outer == self.tag:
            return
        if self.describes:
            facts = self.facts_of(self.tag)
            call = describe_call(self.torch, module, arguments, result)
            for amount in ("flops", "bytes"):
                call[amount] += facts.get(amount, 0)
            facts.update(call)
        self.switch_forward(outer)

    def begin_backward(self, roots: Iterable[Any]) -> None:
        """It may lie within a module, or within another backward pass."""
        self.calls.append((None, self.tag))
        self.switch_forward(OUTSIDE)
        self.watch_graph(roots)

    def end_backward(self) -> None:
        if self.calls and self.calls[-1][0] is None:
            self.switch_forward(self.calls.pop()[1])

    def watch_graph(self, roots: Iterable[Any]) -> None:
        switch = self.channel.harmless(self.switch)
        after = partial(switch, OUTSIDE)
        waiting: list[Any] = [getattr(root, "grad_fn", None) for root in roots]
        seen: set[Any] = {None}
        while waiting:
            node = waiting.pop()
            if node in seen:
                continue
            seen.add(node)
            waiting.extend(following for following, _ in node.next_functions)
            # The nodes that add to a parameter's gradient lead nowhere, and outlive the step.
            place = bisect_right(self.first_nodes, node._sequence_nr()) if node.next_functions else 0
            # A checkpoint's node runs whole layers, which are timed by themselves.
            is_checkpoint = type(node).__name__ == "CheckpointFunctionBackward"
            if place > 0 and self.owners[place - 1] != OUTSIDE and not is_checkpoint:
                self.handles += [node.register_prehook(partial(switch, self.owners[place - 1] + 1)),
                                 node.register_hook(after)]
        self.hooks += len(seen) // NODES_FOR_A_HOOK

    def release_graph(self) -> None:
        while self.handles:
            self.handles.pop().remove()

    def end_step(self, evaluates: bool) -> None:
        """Also decides whether the next step is timed."""
        now = monotonic_ns()
        if self.is_on:
            self.switch(OUTSIDE)
            self.post(evaluates)
            self.timed_steps += 1
            least_rest_ns = 1e9 if self.timed_steps > ENOUGH_STEPS else 0
            rest_ns = max(self.hooks * NS_OF_A_HOOK / self.share_for_hooks, least_rest_ns)
            self.due_ns = self.started_ns + int(rest_ns)
            self.clear()
        self.is_on = now >= self.due_ns if self.is_wanted is None else self.is_wanted
        self.started_ns = now

    def post(self, evaluates: bool) -> None:
        if not self.describes:
            tags = range(2 * len(self.names.facts))
            return self.channel.post("layer_times", evaluates=evaluates, ns=[self.ns[tag] for tag in tags])
        for facts in self.described.values():
            self.channel.post("layer", **{**facts, "kernels": facts.get("kernels", "")[:MOST_LOG_BYTES]})
        # A job that evaluates in every step, as beside a teacher, gets a second try and no more.
        self.describes = evaluates and self.timed_steps == 0
