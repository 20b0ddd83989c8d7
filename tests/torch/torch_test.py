#!/usr/bin/env python3
"""backlash on real PyTorch: PYTHON torch_test.py BACKLASH [TEST...], with a Python that has it.

Where a test needs a phase to dominate, its job sleeps there, which no load on the machine can shorten."""

import json
import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

BACKLASH = os.path.abspath(sys.argv.pop(1))
START = """\
import time, torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset
torch.manual_seed(0)
torch.set_num_threads(1)
model = nn.Sequential(nn.Conv2d(8, 16, 3), nn.ReLU(inplace=True), nn.Dropout(), nn.AdaptiveAvgPool2d(2),
                      nn.Flatten(), nn.Sequential(nn.Linear(64, 10)))
optimizer = torch.optim.Adam(model.parameters())
data = TensorDataset(torch.randn(256, 8, 32, 32), torch.randint(10, (256,)))
def batches(data=data, **options):
    while True:
        yield from DataLoader(data, batch_size=8, shuffle=True, **options)
def learn(images, labels):
    loss = nn.functional.cross_entropy(model(images), labels)
    loss.backward()
    return loss
def update():
    optimizer.step()
    optimizer.zero_grad()
"""
LOOP = "for batch in batches():\n    learn(*batch)\n    update()\n"


def line_of(text):
    lines = Path("train.py").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


class Torch(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        os.chdir(folder.name)

    def profile(self, script, *flags, python=(), start=START):
        Path("train.py").write_text(start + script)
        self.done = subprocess.run(
            [BACKLASH, "profile", "--format", "json", *(flags or ("--duration", "2s")), "--",
             sys.executable, *python, "train.py"], capture_output=True, text=True, timeout=400)
        self.assertEqual(self.done.returncode, 0, self.done.stderr)
        report = json.loads(self.done.stdout)
        self.findings = report["findings"]
        return report["profile"]

    def test_layers_have_names_shapes_and_kernels_and_the_checkpoint_stays(self):
        Path("best.pt").write_text("weeks of training")
        profile = self.profile("""
try:
    for step, batch in enumerate(batches()):
        learn(*batch)
        update()
        assert step < 1500
except AssertionError:
    pass
finally:
    torch.save(model, "best.pt")
""", "--steps", "5000", "--emit-suite", "model.suite")
        self.assertEqual(profile["discarded"][0], "best.pt")
        self.assertEqual(Path("best.pt").read_text(), "weeks of training")
        self.assertEqual(profile["missing"], "")
        self.assertAlmostEqual(sum(profile["phase_shares"].values()), 1, places=3)
        self.assertAlmostEqual(profile["epoch_seconds"], 32 * profile["step_ms"] / 1000, places=3)
        layers = {layer["name"]: layer for layer in profile["layers"]}
        self.assertEqual((layers["5.0"]["type"], layers["5.0"]["inputs"]), ("Linear", [[8, 64]]))
        self.assertTrue(all(layers[name]["backward_ms"] > 0 for name in ("0", "1", "5.0")))
        self.assertRegex(layers["0"]["case"], r"^conv:mb8_ic8oc16_ih32")
        listed = subprocess.check_output([BACKLASH, "run", "--suite", "model.suite", "--list"], text=True)
        self.assertIn("conv:mb8_ic8oc16_ih32", listed)
        self.assertNotIn("_verbose", self.done.stderr)

    def test_the_losses_are_the_same_to_the_bit(self):
        self.profile("""
for _, batch in zip(range(60), batches(num_workers=1, multiprocessing_context="fork")):
    print("loss", learn(*batch).item().hex())
    update()
""", "--duration", "10m")
        plain = subprocess.check_output([sys.executable, "train.py"], text=True).splitlines()
        self.assertEqual(len(plain), 60)
        self.assertEqual(re.findall("loss .*", self.done.stderr), plain)

    def test_a_line_of_python_comes_first(self):
        self.profile("""
for batch in batches():
    learn(*batch)
    checksum = sum(value * value for value in range(300000))
    update()
""")
        place = self.findings[0]["where"][0]
        self.assertEqual((Path(place["file"]).name, place["line"]), ("train.py", line_of("checksum")))

    def test_a_wait_for_the_loader_comes_first(self):
        profile = self.profile("""
class Slow(TensorDataset):
    def __getitem__(self, index):
        time.sleep(0.02)
        return super().__getitem__(index)
if __name__ == "__main__":
    for batch in batches(Slow(*data.tensors), num_workers=1):
        learn(*batch)
        update()
""")
        self.assertEqual(max(profile["phase_shares"], key=profile["phase_shares"].get), "data")
        self.assertEqual([place["line"] for place in self.findings[0]["where"]],
                         [line_of("yield from"), line_of("time.sleep")])

    def test_accumulation_optimisers_and_evaluation_leave_the_step_whole(self):
        profile = self.profile("""
second = torch.optim.SGD(model[0].parameters(), lr=0.01)
model[5].register_forward_pre_hook(lambda *_: time.sleep(0.02 if model.training else 0.3))
for count, batch in enumerate(batches(), 1):
    learn(*batch)
    if count % 4 == 0:
        second.step()
        update()
    if count % 32 == 0:
        model.eval()
        with torch.no_grad():
            model(batch[0])
        model.train()
""", "--steps", "16")
        self.assertEqual(profile["steps"], 16)
        self.assertGreater(profile["step_ms"], 4 * 20)
        self.assertAlmostEqual(profile["epoch_seconds"], 8 * profile["step_ms"] / 1000, places=3)
        self.assertGreater(profile["evaluation_share"], 0)
        self.assertEqual(max(profile["phase_shares"], key=profile["phase_shares"].get), "forward")

    def test_checkpoints_penalties_and_a_closure_leave_names_and_phases_right(self):
        profile = self.profile("""
from torch.utils.checkpoint import checkpoint
class Slow(nn.Linear):
    def forward(self, inputs):
        time.sleep(0.01)
        return super().forward(inputs)
class Task(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.second = (nn.Sequential(Slow(8, 8), nn.Tanh()) for _ in range(2))
        self.head = nn.Linear(8, 1)
    def training_step(self):
        inputs = torch.ones(4, 8, requires_grad=True)
        inner = checkpoint(self.first, inputs, use_reentrant=True)
        inner = checkpoint(self.second, inner, use_reentrant=False)
        loss = self.head(inner).sum()
        penalty = torch.autograd.grad(loss, inner, create_graph=True)[0].square().sum()
        time.sleep(0.03)
        (loss + penalty).backward()
class Rule(torch.optim.Optimizer):
    def step(self, closure):
        closure()
        time.sleep(0.03)
task = Task()
rule = Rule(task.parameters(), {})
while True:
    rule.step(task.training_step)
""", "--steps", "24")
        layers = {layer["name"]: layer for layer in profile["layers"]}
        self.assertTrue(all(layers[name]["forward_ms"] > 20 for name in ("first.0", "second.0")), layers)
        self.assertLess(max(layer.get("backward_ms", 0) for layer in layers.values()), 10)
        phase_ms = {phase: share * profile["step_ms"] for phase, share in profile["phase_shares"].items()}
        self.assertTrue(phase_ms["update"] > 29 and phase_ms["forward"] > 49, phase_ms)

    def test_a_compiled_model_has_phases_and_is_compiled_once(self):
        profile = self.profile("""
def backend(graph, inputs):
    print("compiling", flush=True)
    return lambda *tensors: (time.sleep(0.05), graph(*tensors))[1]
model = torch.compile(model, backend=backend)
for images, labels in batches():
    loss = nn.functional.cross_entropy(model(images), labels)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
""")
        self.assertEqual(self.done.stderr.count("compiling"), 1)
        self.assertEqual(max(profile["phase_shares"], key=profile["phase_shares"].get), "forward")
        self.assertIn("torch.compile", str(profile["missing"]))

    def test_a_job_that_only_infers_is_not_waited_for(self):
        start = START[:START.index("optimizer =")]
        profile = self.profile("while True:\n    model(torch.ones(8, 8, 32, 32))\n", start=start)
        self.assertNotIn("steps", profile)
        self.assertEqual(profile["lines"][0]["line"], line_of("torch.ones"))
        self.assertLess(profile["seconds"], 60)

    def test_two_ranks_both_show(self):
        profile = self.profile("""
torch.distributed.init_process_group("gloo")
model = nn.parallel.DistributedDataParallel(model)
""" + LOOP, python=("-m", "torch.distributed.run", "--nproc-per-node", "2"))
        self.assertEqual([rank["rank"] for rank in profile["ranks"]], [0, 1])
        self.assertIn("5.0", [layer["name"] for layer in profile["layers"]])

    def test_two_scripts_have_rows_for_phases_and_layers_and_their_losses_compared(self):
        Path("old.py").write_text(START + LOOP)
        Path("new.py").write_text(START + """
model[2].p = 0.1
model[2].register_forward_pre_hook(lambda *_: time.sleep(0.05))
""" + LOOP)
        done = subprocess.run([BACKLASH, "compare", "--format=json", "--budget=1ms", "--timeout=5m",
                               "--commands", f"{sys.executable} old.py", f"{sys.executable} new.py"],
                              capture_output=True, text=True)
        report = json.loads(done.stdout)
        rows = {row["pass"]: row for row in report["changes"]}
        self.assertLessEqual({"step", "startup", "forward", "backward", "update", "5.0 bwd"}, rows.keys())
        self.assertTrue(all(rows[name]["new_ms"] > 50 for name in ("step", "forward", "2 fwd")), rows)
        self.assertIn("losses differ", str(report["findings"]))

    def test_watch_names_the_line_that_grows_and_changes_no_loss(self):
        Path("train.py").write_text(START + """
model[3].register_forward_pre_hook(lambda *_: time.sleep(0.02 + (step > 160) * 0.08))
for step, batch in zip(range(210), batches()):
    print("loss", learn(*batch).item().hex())
    update()
""")
        done = subprocess.run([BACKLASH, "watch", "--output=report.json", "--", sys.executable, "train.py"],
                              capture_output=True, text=True, check=True)
        report = json.loads(Path("report.json").read_text())
        self.assertEqual(report["job"]["steps"], 210)
        place = next(one for one in report["findings"] if one["kind"] == "drift")["where"][0]
        self.assertEqual((place["line"], place["phase"]), (line_of("time.sleep"), "forward"))
        Path("train.py").write_text(Path("train.py").read_text().replace("time.sleep(", "None and ("))
        self.assertEqual(subprocess.check_output([sys.executable, "train.py"], text=True), done.stdout)

    def test_what_tune_offers_to_paste_trains_alike(self):
        script = START + """
import itertools, sys
class Slow(TensorDataset):
    def __getitems__(self, indices):
        time.sleep(0.01)
        return [self[index] for index in indices]
model = nn.Sequential(nn.Conv2d(8, 8, 7, 2, 3, groups=8), nn.Conv2d(8, 8, (3, 5), groups=8),
                      nn.Conv2d(8, 16, 1), nn.AdaptiveAvgPool2d(8), nn.Flatten(), nn.Linear(1024, 500),
                      nn.Linear(500, 10))
optimizer = torch.optim.SGD(model.parameters(), 0.1, momentum=0.9)
for batch in itertools.islice(batches(Slow(*data.tensors)), *map(eval, sys.argv[1:])):
    learn(*batch)
    update()
print([weight.double().square().sum().item() for weight in model.parameters()])
"""
        Path("train.py").write_text(script)
        subprocess.run([BACKLASH, "tune", "--budget=1ms", "--timeout=5m", "--record=r.jsonl", "--",
                        sys.executable, "train.py", "None"], capture_output=True, check=True)
        lines = [json.loads(line) for line in Path("r.jsonl").read_text().splitlines()]
        pair = next(line for line in lines if line["type"] == "remedy_pair")
        self.assertEqual(pair["difference"], {"loss": 0, "gradients": 0, "update": 0})

        def code_for(names):
            fresh = {**pair, "purpose": "confirm", "new": names, "base_ms": [2], "new_ms": [1]}
            del fresh["remedy"]
            made_up = [{**one, "names": names} if one["type"] == "remedy_choice" else one for one in lines]
            Path("made.jsonl").write_text("".join(json.dumps(line) + "\n" for line in made_up + 4 * [fresh]))
            shown = subprocess.check_output([BACKLASH, "report", "made.jsonl", "--format=json"])
            return json.loads(shown)["tuning"]["code"]

        def weights_with(code):
            Path("pasted.py").write_text(code + "\n" + script)
            return json.loads(subprocess.check_output([sys.executable, "pasted.py", "4"]))

        untouched = weights_with("")
        for names, signs in ((["channels_last", "fused_optimiser", "convolved_gradient"], "fused planes"),
                             (["loader_workers", "foreach_optimiser", "sliced_gradient"], "workers reach")):
            code = code_for(names)
            self.assertTrue(all(sign in code for sign in signs.split()), code)
            for ours, theirs in zip(weights_with(code), untouched):
                self.assertAlmostEqual(ours / theirs, 1, places=5)

    def test_a_fault_in_our_module_does_not_reach_the_job(self):
        profile = self.profile("""
model.named_modules = lambda *_, **__: 1 / 0
for _, batch in zip(range(20), batches()):
    learn(*batch)
    optimizer.step()
print("finished")
""")
        self.assertIn("finished", self.done.stderr)
        self.assertIn("ZeroDivisionError", str(profile["missing"]))


if __name__ == "__main__":
    unittest.main()
