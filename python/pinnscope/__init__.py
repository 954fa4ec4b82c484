"""Step size limits, diagnoses and many-digit solutions for neural PDE solvers.

>>> import pinnscope
>>> pinnscope.analyze("poisson-1d")["step_limit"]["gd"]
>>> pinnscope.solve("beam", seconds=5).network([0.25, 0.5], "u_xx")
"""

from importlib.metadata import version

from ._commands import Result, advise, analyze, diagnose, run, solve, study
from ._exchange import from_layers, from_torch, to_torch
from ._jobs import Interrupted
from ._monitor import Monitor
from ._native import InputError
from ._network import Network, load

__version__ = version("pinnscope")
__all__ = [
    "InputError",
    "Interrupted",
    "Monitor",
    "Network",
    "Result",
    "advise",
    "analyze",
    "diagnose",
    "from_layers",
    "from_torch",
    "load",
    "run",
    "solve",
    "study",
    "to_torch",
]
