"""The one activation that PyTorch has no module for. Importing this imports PyTorch."""

from typing import Any

import torch


class Sine(torch.nn.Module):  # type: ignore[misc]
    def forward(self, values: Any) -> Any:
        return torch.sin(values)
