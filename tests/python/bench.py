"""Times what the monitor adds, at its default interval, to the loop of examples/watching.ipynb."""

import json
import time
from pathlib import Path

import torch

import pinnscope

STEPS = 5000

notebook = json.loads((Path(__file__).parents[2] / "examples/watching.ipynb").read_text())
definitions = next(cell for cell in notebook["cells"] if cell["cell_type"] == "code")["source"]

# Each step takes 64 points, and the monitor all of them.
for points in (64, 4096):
    example = {}
    exec("".join(line for line in definitions if not line.startswith("%")), example)
    everywhere = torch.linspace(0, 1, points)[:, None]

    def terms_at(x):
        example["x"] = x.clone().requires_grad_()
        return example["terms"]()

    optimizer = torch.optim.Adam(example["model"].parameters(), lr=0.003)
    monitor = pinnscope.Monitor(optimizer=optimizer, loss=lambda: terms_at(everywhere))
    training = watching = 0
    for step in range(1, STEPS + 1):
        began = time.perf_counter()
        optimizer.zero_grad()
        sum(terms_at(everywhere[torch.randperm(points)[:64]]).values()).backward()
        optimizer.step()
        stepped = time.perf_counter()
        monitor(step)
        training += stepped - began
        watching += time.perf_counter() - stepped
    print(f"{points} points: {len(monitor.history['step'])} measurements add {watching / training:.0%} to {training:.1f} s")
