"""Asks oneDNN which kernels one layer runs. It can only say so on standard output, which is borrowed."""

from __future__ import annotations

import ctypes
import os
from typing import Any

MARKERS = (b"onednn_verbose,", b"dnnl_verbose,")
STANDARD_OUTPUT = 1


class KernelLog:
    def __init__(self, torch: Any, is_wanted: bool) -> None:
        # The lines of a job that logs them itself are its own.
        is_taken = any(os.environ.get(name, "0") != "0" for name in ("ONEDNN_VERBOSE", "DNNL_VERBOSE"))
        can_log = is_wanted and torch.backends.mkldnn.is_available() and not is_taken
        self.set_verbose = torch._C._verbose.mkldnn_set_verbose if can_log else None
        self.libc = ctypes.PyDLL(None)  # conda's `os` has no memfd_create
        self.borrowed: int | None = None

    def begin(self) -> None:
        if self.set_verbose is None:
            return
        self.libc.fflush(None)
        log = self.libc.memfd_create(b"backlash-kernels", 0)
        self.borrowed = os.dup(STANDARD_OUTPUT)
        os.dup2(log, STANDARD_OUTPUT)
        os.close(log)
        self.set_verbose(1)

    def end(self) -> str:
        """Whatever else the job wrote meanwhile goes on to where it was meant for."""
        if self.borrowed is None or self.set_verbose is None:
            return ""
        borrowed, self.borrowed = self.borrowed, None
        with open(os.dup(STANDARD_OUTPUT), "rb") as log, open(borrowed, "wb") as output:
            self.libc.fflush(None)
            os.dup2(borrowed, STANDARD_OUTPUT)
            self.set_verbose(0)
            log.seek(0)
            kept = []
            for line in log:
                start = min((line.find(marker) for marker in MARKERS if marker in line), default=len(line))
                output.write(line[:start])
                kept.append(line[start:])
        return b"".join(kept).decode(errors="replace")
