"""Finds where this interpreter keeps its frames, by searching its memory for values that are known. A table
of offsets would need a row for each release and each way to build it."""

from __future__ import annotations

import ctypes
import os
import sys
from functools import partial
from types import CodeType
from typing import Callable

WORD = 8
# From 3.14 on, a reference on a frame has flags in its lowest bits.
UNTAGGED = ~3
# Up to 3.10, the place of a frame's `f_lasti`, and the bytes that it counts in.
INSTRUCTION_INDEX = {(3, 9): (104, 1), (3, 10): (96, 2)}

Reader = Callable[[int, int], bytes]


def frame_layout() -> list[int]:
    """The members of `PythonLayout` in probes/profiler/python_stack.hpp, after the first."""
    if object.__basicsize__ != 2 * WORD:
        raise NotImplementedError("a build without the GIL, or with traced references")
    get_state = ctypes.PyDLL(None).PyGILState_GetThisThreadState
    get_state.restype = ctypes.c_void_p
    with open("/proc/self/mem", "rb", buffering=0) as memory:
        read = partial(os.pread, memory.fileno())
        return [ctypes.cast(get_state, ctypes.c_void_p).value or 0, sys.version_info.minor,
                *frame_offsets(read, get_state()), *code_offsets(read)]


def frame_offsets(read: Reader, state: int) -> list[int]:
    """It calls nothing that is written in Python, so that the current frame stays its own."""
    own = frame_offsets.__code__
    caller = id(frame_layout.__code__)
    start = id(own) + CodeType.__basicsize__
    for in_state in range(0, 32 * WORD, WORD):
        # In 3.11 and 3.12, a struct on the C stack lies between the thread and its frame.
        for hop in (-1, 0, WORD):
            try:
                frame = int.from_bytes(read(WORD, state + in_state), sys.byteorder)
                if hop >= 0:
                    frame = int.from_bytes(read(WORD, frame + hop), sys.byteorder)
                fields = memoryview(read(9 * WORD, frame)).cast("q").tolist()
                code = WORD * list(map(UNTAGGED.__and__, fields)).index(id(own))
            except (OSError, OverflowError, TypeError, ValueError):
                continue
            previous = None
            instruction = INSTRUCTION_INDEX.get(sys.version_info[:2])
            for place, field in enumerate(fields):
                if instruction is None and start <= field < start + len(own.co_code):
                    instruction = (WORD * place, 0)
                try:
                    if int.from_bytes(read(WORD, field + code), sys.byteorder) & UNTAGGED == caller:
                        previous = WORD * place
                except (OSError, OverflowError):
                    continue
            if previous is not None and instruction is not None:
                return [in_state, hop, previous, code, *instruction]
    raise LookupError("the current frame")


def code_offsets(read: Reader) -> list[int]:
    first_line = 0x1234567
    sample = code_offsets.__code__.replace(co_firstlineno=first_line)
    fields = read(CodeType.__basicsize__, id(sample))

    def offset_of(value: int, size: int = WORD) -> int:
        return fields.index(value.to_bytes(size, sys.byteorder))

    # A function outside of any class has one string for both of its names.
    if sys.version_info >= (3, 11):
        sample = sample.replace(co_qualname="a.qualified.name")
        fields = read(CodeType.__basicsize__, id(sample))
    name = getattr(sample, "co_qualname", sample.co_name)
    line_table = getattr(sample, "co_linetable" if sys.version_info >= (3, 10) else "co_lnotab")
    return [id(CodeType), CodeType.__basicsize__, offset_of(id(sample.co_filename)), offset_of(id(name)),
            offset_of(first_line, 4), offset_of(id(line_table)),
            sys.getsizeof("") - 1, sys.getsizeof(chr(0xe9) * 2) - 3]
