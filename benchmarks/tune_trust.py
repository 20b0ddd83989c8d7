#!/usr/bin/env python3
"""Holds `tune` to its word on the models of torch_models.py: tune_trust.py PYTHON [MODEL...].

What it prints is pasted into a copy of the script. `compare` times that against the untouched one, and
against an expert's: channels_last, a fused optimiser and malloc's settings. `again` tunes the last copy.
"""

import os
import shlex
import sys
import tempfile
from pathlib import Path

from common import Json, print_head, print_row, report_of

SCRIPT = (Path(__file__).resolve().parent / "torch_models.py").read_text()
MODELS = ["convnext_tiny", "resnet18", "transformer", "lstm", "mobilenet_v2", "again"]
MALLOC = {"MALLOC_TRIM_THRESHOLD_": str(1 << 34), "MALLOC_MMAP_THRESHOLD_": str(1 << 30)}


def command_for(name: str, script: str, model: str, environment: dict[str, str]) -> list[str]:
    Path(name).write_text(script)
    return ["env", *(f"{key}={value}" for key, value in environment.items()), sys.argv[1], name, model]


def record_for(name: str) -> str:
    return f"{os.environ['RECORDS']}/{name}.jsonl" if "RECORDS" in os.environ else "/dev/null"


def speedup_between(name: str, base: list[str], new: list[str]) -> str:
    """With a threshold that only an interval within 3% can settle."""
    step = report_of("compare", "--commands", shlex.join(base), shlex.join(new), "--threshold=3%",
                     "--record", record_for(name))["changes"][0]
    bounds = f" [{1 / step['high']:.2f}, {1 / step['low']:.2f}]" if "low" in step else ""
    return f"{1 / step['ratio']:.2f}x{bounds}"


def tune(name: str, command: list[str]) -> Json:
    report = report_of("tune", "--record", record_for(name), "--", *command)
    tuning: Json = report["tuning"]
    tuning["cells"] = (", ".join(one["name"] for one in tuning["tried"] if one["kept"]) or "nothing",
                       f"{tuning['speedup']:.2f}x [{tuning['low']:.2f}, {tuning['high']:.2f}]",
                       f"{report['context']['seconds']:.0f}")
    return tuning


def main() -> None:
    print_head("Speed-ups", "Model", "Kept", "By tune", "Seconds", "Pasted", "Over the expert")
    by_expert = SCRIPT.replace("self.model.parameters(),",
                               "self.model.to(memory_format=torch.channels_last).parameters(), fused=True,")
    pasted: list[str] = []
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for model in sys.argv[2:] or MODELS:
            if model == "again":
                print_row("The last, tuned", *tune(model, pasted)["cells"], "", "")
                continue
            plain = command_for("plain.py", SCRIPT, model, {})
            tuning = tune(model, plain)
            with_code = SCRIPT.replace("\nCLASSES =", f"\n{tuning['code']}\nCLASSES =")
            pasted = command_for("pasted.py", with_code, model, tuning["environment"])
            expert = command_for("expert.py", by_expert, model, MALLOC)
            print_row(model, *tuning["cells"], speedup_between(f"{model}-pasted", plain, pasted),
                      speedup_between(f"{model}-expert", expert, pasted))


if __name__ == "__main__":
    main()
