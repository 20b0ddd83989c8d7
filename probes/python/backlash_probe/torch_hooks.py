"""Where PyTorch tells of its phases: a few wrapped functions, and its own global hooks."""

from __future__ import annotations

import atexit
import os
import sys
from contextlib import suppress
from functools import wraps
from math import isfinite
from threading import get_ident
from traceback import walk_stack
from typing import Any, Callable
from weakref import ref

from .channel import Channel
from .layers import LayerTimer
from .steps import BACKWARD, DATA, FORWARD, OTHER, UPDATE, StepClock
from .switches import Switches

Hook = Callable[..., object]
# Training amplifies rounding, so only the first are worth comparing.
LOSSES_TO_TELL = 3
# Beyond that, a watched job has gone on to something else.
MOST_HOOKS_IN_A_STEP = 20_000
HOOK_KEY = -1  # PyTorch numbers its own from 0


def updates_on_stack() -> int:
    codes = (frame.f_code for frame, _ in walk_stack(sys._getframe()))
    return sum(code.co_name == "wrapper" and code.co_filename.endswith("optimizer.py") for code in codes)


class TorchHooks:
    def __init__(self, torch: Any, channel: Channel) -> None:
        from torch.optim import optimizer

        self.torch = torch
        self.channel = channel
        self.clock = StepClock(channel)
        self.layers = LayerTimer(torch, channel) if hasattr(torch.autograd, "_get_sequence_nr") else None
        self.switches = Switches(torch, channel)
        self.outer_phases: list[int] = []
        self.open_updates = 0  # an optimiser may run the model itself, through a closure
        self.creates_graph = False
        # Registering a hook anew in each step would cost more than all the rest.
        self.pre_hooks = torch.nn.modules.module._global_forward_pre_hooks
        self.post_hook: Any = None
        self.model: Callable[[], Any] = lambda: None  # the last module that was seen to have parameters
        self.wrapped: list[tuple[Any, str]] = []
        self.iterator: Callable[[], Any] = lambda: None
        self.has_trained = self.has_optimizer = False
        self.losses_told = 0
        self.has_seen_forward = False
        self.may_compile = self.is_compiled = False
        self.introduce()

        loading = torch.utils.data.dataloader
        self.wrap(loading.DataLoader, "__iter__", lambda *_: self.begin(DATA), self.end)
        self.wrap(loading._BaseDataLoaderIter, "__next__", self.begin_fetch, self.end)
        engine = "_engine_run_backward" if hasattr(torch.autograd, "_engine_run_backward") else "backward"
        self.wrap(torch.autograd, engine, self.begin_backward, self.end_backward)
        self.wrap(optimizer.Optimizer, "zero_grad", lambda *_: self.begin(UPDATE), self.end)
        # Not `train`, which calls itself for every module.
        self.wrap(torch.nn.Module, "eval", self.note_evaluation, lambda: None)
        self.wrap(optimizer.Optimizer, "__init__", self.note_optimizer, lambda: None)
        self.wrap(torch, "compile", self.hide_from_compiler, lambda: None)
        optimizer.register_optimizer_step_pre_hook(self.unless_traced(self.begin_update))
        optimizer.register_optimizer_step_post_hook(self.unless_traced(self.end_update))
        self.before_module = self.unless_traced(self.enter_module)
        self.after_module = self.unless_traced(self.leave_module)
        self.pre_hooks[HOOK_KEY] = self.unless_traced(self.note_inference)
        if self.layers is not None:
            torch.nn.modules.module.register_module_module_registration_hook(
                self.unless_traced(self.layers.names.note_parent))
        os.register_at_fork(after_in_child=channel.harmless(self.restart))
        atexit.register(self.finish)

    def introduce(self) -> None:
        distributed = self.torch.distributed
        has_group = distributed.is_available() and distributed.is_initialized()
        self.rank = distributed.get_rank() if has_group else int(os.environ.get("RANK", 0))
        self.channel.post("torch", version=str(self.torch.__version__), rank=self.rank,
                          times_layers=self.layers is not None)

    def wrap(self, owner: Any, name: str, before: Hook, after: Hook) -> None:
        original = getattr(owner, name)
        begin, end = self.channel.harmless(before), self.channel.harmless(after)

        @wraps(original)
        def wrapper(*arguments: Any, **options: Any) -> Any:
            begin(*arguments)
            try:
                return original(*arguments, **options)
            finally:
                end()
                if not self.channel.is_open:
                    self.finish()

        setattr(owner, name, wrapper)
        self.wrapped.append((owner, name))

    def unless_traced(self, hook: Hook) -> Callable[..., None]:
        """To torch.compile, it does nothing."""
        harmless = self.channel.harmless(hook)
        is_compiling = getattr(getattr(self.torch, "compiler", None), "is_compiling", bool)

        def untraced(*arguments: Any) -> None:
            if not is_compiling():
                harmless(*arguments)
        return untraced

    def is_training_thread(self) -> bool:
        return get_ident() == self.clock.thread

    def begin(self, phase: int) -> None:
        if self.is_training_thread():
            self.outer_phases.append(self.clock.enter(phase))

    def end(self, resumes_forward: bool = True) -> None:
        if not self.is_training_thread() or not self.outer_phases:
            return
        outer = self.outer_phases.pop()
        has_ended_forward = outer == FORWARD and (self.clock.phase == DATA or not resumes_forward)
        rest = UPDATE if self.open_updates else OTHER
        self.clock.enter(rest if has_ended_forward else outer)
        if self.clock.phase in (OTHER, UPDATE):
            self.listen_to_modules()

    def begin_fetch(self, iterator: Any) -> None:
        self.begin(DATA)
        if self.is_training_thread():
            self.clock.batches += 1
            if not self.torch.is_grad_enabled():
                self.note_evaluation()
            self.iterator = ref(iterator)

    def begin_backward(self, roots: Any = (), *options: Any) -> None:
        if not self.has_trained:
            self.has_trained = True
            self.ignore_modules()
            self.clock.thread = get_ident()
            self.introduce()
            self.post_epoch()
        if not self.is_training_thread():
            return
        roots = roots if isinstance(roots, (tuple, list)) else [roots]
        if roots and self.rank == 0 and self.losses_told < LOSSES_TO_TELL:
            self.tell_loss(roots[0])
        # Such a gradient is a part of the loss, as in a penalty.
        self.creates_graph = len(options) > 2 and options[2] is True
        self.begin(BACKWARD)
        if self.outer_phases[-1] == OTHER and not self.has_seen_forward:
            self.clock.count_unseen_as_forward()
        if self.layers is not None and self.layers.is_on:
            self.layers.begin_backward(roots)

    def end_backward(self) -> None:
        if not self.is_training_thread():
            return
        self.end(resumes_forward=self.creates_graph)
        if self.layers is not None:
            self.layers.end_backward()
        if self.clock.phase == BACKWARD:
            return
        if self.layers is not None:
            self.layers.release_graph()
        if self.clock.leader is None and not self.outer_phases and not self.creates_graph:
            self.end_step()

    def begin_update(self, *_: Any) -> None:
        if self.open_updates and self.is_training_thread() and updates_on_stack() <= 1:
            # The last one raised an error, and the job has caught that.
            self.open_updates = 0
            self.outer_phases.clear()
            self.clock.enter(OTHER)
        self.open_updates += self.is_training_thread()
        self.begin(UPDATE)

    def end_update(self, optimizer: Any, *_: Any) -> None:
        if not self.is_training_thread():
            return
        self.open_updates = max(self.open_updates - 1, 0)
        self.end(resumes_forward=False)
        if self.clock.phase == UPDATE:
            return
        # So far, each backward pass has stood for a step.
        if self.clock.leader is None and self.layers is not None:
            self.layers.start_over()
        if self.clock.leads(optimizer):
            self.end_step()

    def end_step(self) -> None:
        if self.layers is not None and not self.has_compiled():
            self.layers.end_step(self.clock.evaluates)
        self.clock.end_step()
        is_whole_step = self.clock.leader is not None or not self.has_optimizer
        if is_whole_step and self.channel.is_watching:
            self.switches.after_step(self.may_compile)
        elif is_whole_step and self.channel.probe.backlash_ends_turn():
            self.await_turn()
        self.has_seen_forward = False
        self.ignore_modules()
        self.listen_to_modules()

    def await_turn(self) -> None:
        self.clock.flush()
        times_layers = bool(self.channel.probe.backlash_await_turn()) and not self.is_compiled
        if self.layers is not None:
            self.layers.is_on = self.layers.is_wanted = times_layers
        self.clock.resume()

    def tell_loss(self, loss: Any) -> None:
        self.losses_told += 1
        if type(loss) is self.torch.Tensor and loss.is_cpu and loss.numel() == 1:
            # Within torch.func, a tensor may have no value.
            with suppress(RuntimeError):
                value = loss.detach().item().real
                self.channel.post("loss", value=value if isfinite(value) else None)

    def listen_to_modules(self) -> None:
        """Any global hook puts every module on a slow path, so they stay only while they are needed."""
        if HOOK_KEY in self.pre_hooks or not self.has_trained or self.has_compiled():
            return
        self.pre_hooks[HOOK_KEY] = self.before_module
        if self.layers is not None and self.layers.is_on:
            modules = self.torch.nn.modules.module
            self.post_hook = modules.register_module_forward_hook(self.after_module, always_call=True)

    def ignore_modules(self) -> None:
        self.pre_hooks.pop(HOOK_KEY, None)
        if self.post_hook is not None:
            self.post_hook.remove()
            self.post_hook = None

    def is_model(self, module: Any) -> bool:
        """A transform is a module too, but has no parameters."""
        if module is not self.model() and next(module.parameters(), None) is not None:
            self.model = ref(module)
        return module is self.model()

    def enter_module(self, module: Any, _arguments: object) -> None:
        if not self.is_training_thread():
            return
        # An optimiser may call the model itself.
        if self.clock.phase in (OTHER, UPDATE) and self.is_model(module):
            self.clock.enter(FORWARD)
            self.clock.evaluates |= not self.torch.is_grad_enabled()
            self.has_seen_forward = True
        if self.channel.is_watching and self.layers is not None and self.layers.hooks > MOST_HOOKS_IN_A_STEP:
            self.layers.give_up_step()
        # Within a backward pass, it is a checkpoint that computes its layers again.
        if self.layers is not None and self.layers.is_on and self.clock.phase in (FORWARD, BACKWARD):
            self.layers.enter(module)
        elif self.clock.phase == FORWARD:
            self.ignore_modules()

    def leave_module(self, module: Any, arguments: object, result: object = None) -> None:
        if self.layers is not None and self.is_training_thread():
            self.layers.leave(module, arguments, result)

    def note_inference(self, module: Any, _arguments: object) -> None:
        """A job that runs a model before it has an optimiser may never take a step."""
        if self.is_model(module):
            self.ignore_modules()
            self.channel.post("prospect", trains=False)

    def note_optimizer(self, *_: Any) -> None:
        self.has_optimizer = True
        if not self.has_trained:
            self.ignore_modules()
            self.channel.post("prospect", trains=True)

    def note_evaluation(self, *_: Any) -> None:
        self.clock.evaluates = True
        if self.channel.is_watching and self.is_training_thread():
            self.switches.interrupt()

    def hide_from_compiler(self, *_: Any) -> None:
        if self.may_compile:
            return
        self.may_compile = True
        if not self.has_trained:
            self.ignore_modules()
        for owner, name in self.wrapped:
            if name != "compile":
                setattr(owner, name, self.torch._dynamo.disable(getattr(owner, name)))

    def has_compiled(self) -> bool:
        """Then a hook that came and went would have the model compiled again. Packages also ask for compiled
        functions that never run."""
        if self.may_compile and not self.is_compiled and self.torch._dynamo.utils.counters.get("stats"):
            self.is_compiled = True
            self.channel.post("compiled")
            if self.layers is not None:
                self.layers.is_on = False
        return self.is_compiled

    def post_epoch(self) -> None:
        """Only of PyTorch's own samplers, since asking another for its length may draw random numbers."""
        iterator = self.iterator()
        sampler = getattr(iterator, "_index_sampler", None)
        samplers = (sampler, getattr(sampler, "sampler", sampler))
        if all(type(one).__module__.startswith("torch.") and hasattr(one, "__len__") for one in samplers):
            self.channel.post("epoch", batches=len(iterator))

    def restart(self) -> None:
        """In a fork, which is mostly a loader's worker."""
        self.ignore_modules()
        self.switches.put_back()
        self.clock.restart()
        self.outer_phases.clear()
        self.open_updates = 0
        self.has_trained = False
        if self.layers is not None:
            self.layers.is_on = False

    def finish(self) -> None:
        self.ignore_modules()
        if self.is_training_thread():
            self.switches.interrupt()
        if self.layers is not None:
            self.layers.kernels.end()
        if self.channel.is_open:
            self.clock.flush()
