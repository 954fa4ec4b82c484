"""Reads a PyTorch loss and optimizer, and leaves both as they were. Importing this imports PyTorch."""

import contextlib
import random
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import torch

from ._curvature import Curvature, Steps, terms_of
from ._native import InputError
from ._network import Array


def trained_by(optimizer: Any) -> list[Any]:
    parameters = [each for group in optimizer.param_groups for each in group["params"] if each.requires_grad]
    if not parameters:
        raise InputError("the optimizer trains nothing: all of its parameters are frozen")
    if any(each.is_complex() for each in parameters):
        raise InputError("the optimizer has complex parameters, whose sharpness is not defined here")
    return parameters


def _flat(tensor: Any) -> Array:
    return np.asarray(tensor.detach().cpu().double().numpy(), dtype=np.float64).ravel()


@contextlib.contextmanager
def _undisturbed(parameters: Sequence[Any]) -> Iterator[None]:
    """Puts back the gradients, the global random numbers, and buffers such as a batch norm's."""
    gradients = [each.grad for each in parameters]
    python, numpy = random.getstate(), np.random.get_state()
    buffers: dict[Any, list[tuple[str, Any, Any]]] = {}

    def remember(module: Any, _inputs: Any) -> None:
        if module not in buffers:
            buffers[module] = [(name, each, each.clone()) for name, each in module.named_buffers(recurse=False)]

    hook = torch.nn.modules.module.register_module_forward_pre_hook(remember)
    devices = list({each.device for each in parameters if each.device.type != "cpu"})
    try:
        for each in parameters:
            each.grad = None
        with torch.random.fork_rng(devices, device_type=devices[0].type if devices else "cpu"), torch.enable_grad():
            yield
    finally:
        hook.remove()
        for each, gradient in zip(parameters, gradients):
            each.grad = gradient
        for module, kept in buffers.items():
            for name, buffer, values in kept:
                setattr(module, name, buffer)
                if not torch.equal(buffer, values):
                    buffer.data.copy_(values)
        random.setstate(python)
        np.random.set_state(numpy)


def _products_of(loss: Any, parameters: Sequence[Any]) -> Callable[[Array], Array] | None:
    """None if the loss does not depend on the parameters."""
    if not loss.requires_grad:
        return None
    gradients = torch.autograd.grad(loss.sum(), parameters, create_graph=True, allow_unused=True)
    if all(each is None for each in gradients):
        return None
    curved = [index for index, each in enumerate(gradients) if each is not None and each.requires_grad]
    ends = np.cumsum([each.numel() for each in parameters])

    def product(vector: Array) -> Array:
        if not curved:
            return np.zeros_like(vector)
        pieces = np.split(vector, ends[:-1])
        seeds = [torch.tensor(pieces[index], dtype=gradients[index].dtype).to(gradients[index].device) for index in curved]
        parts = torch.autograd.grad(
            [gradients[index].reshape(-1) for index in curved], parameters, seeds, retain_graph=True, allow_unused=True
        )
        return np.concatenate([np.zeros(of.numel()) if part is None else _flat(part) for part, of in zip(parts, parameters)])

    return product


@contextlib.contextmanager
def curvature_of(closure: Callable[[], Any], parameters: Sequence[Any]) -> Iterator[Curvature]:
    with _undisturbed(parameters):
        terms = terms_of(closure(), torch.is_tensor)
        if any(each.grad is not None for each in parameters):
            raise InputError("the loss calls backward(), which frees its graph; give a closure that only returns the loss")
        if not any(term.requires_grad for term in terms.values()):
            raise InputError("the loss is detached from the weights; leave out detach() and torch.no_grad()")
        product = _products_of(sum(term.sum() for term in terms.values()), parameters)
        if product is None:
            raise InputError("the loss depends on none of the optimizer's parameters; is it of another model?")

        def term_product(name: str, vector: Array) -> Array:
            return (_products_of(terms[name], parameters) or np.zeros_like)(vector)

        losses = {name: float(term.detach()) for name, term in terms.items()}
        yield Curvature(sum(each.numel() for each in parameters), product, losses, term_product)


def _threshold(optimizer: Any, group: dict[str, Any], state: dict[str, Any]) -> tuple[float, Array | None]:
    """The greatest stable step size times curvature, and what the curvature is divided by."""
    if "betas" in group:
        first, second = map(float, group["betas"])
        count = float(state["step"])
        squares = _flat(state["max_exp_avg_sq" if group["amsgrad"] else "exp_avg_sq"]) / (1 - second**count)
        return 2 * (1 + first) / (1 - first) * (1 - first**count), np.sqrt(squares) + group["eps"]
    momentum = float(group["momentum"])
    if isinstance(optimizer, torch.optim.RMSprop):
        squares = _flat(state["square_avg"]) - (_flat(state["grad_avg"]) ** 2 if group["centered"] else 0)
        return 2 * (1 + momentum), np.sqrt(np.maximum(squares, 0)) + group["eps"]
    if group["nesterov"]:
        return 2 * (1 + momentum) / (1 + 2 * momentum), None
    return 2 * (1 + momentum) / (1 - group["dampening"] if momentum else 1), None


def _nearest_training(group: dict[str, Any]) -> dict[str, Any]:
    if "betas" in group or "alpha" in group:
        first, second = group.get("betas") or (0, group["alpha"])
        return {"methods": ["adam"], "beta1": float(first), "beta2": float(second), "epsilon": float(group["eps"])}
    return {"methods": ["momentum"], "momentum": float(group["momentum"])} if group["momentum"] else {}


def steps_of(optimizer: Any, parameters: Sequence[Any]) -> Steps:
    """In the order of `parameters`. One that the optimizer has not stepped is frozen."""
    kind, groups = type(optimizer), optimizer.param_groups
    steps = Steps(kind.__name__, float(groups[0].get("lr") or np.nan))
    # A subclass may step in any way.
    known = kind in (torch.optim.SGD, torch.optim.Adam, torch.optim.AdamW, torch.optim.RMSprop)
    if not known or any(group["maximize"] for group in groups):
        return steps
    adaptive = kind is not torch.optim.SGD
    group_of = {each: group for group in groups for each in group["params"]}
    gains, divisors, decays = (np.zeros(sum(each.numel() for each in parameters)) for _ in range(3))
    first = 0
    for each in parameters:
        own = slice(first, first := first + each.numel())
        divisors[own] = 1
        group, state = group_of.get(each), optimizer.state.get(each, {})
        if group is None or (adaptive and not state):
            continue
        threshold, divisor = _threshold(optimizer, group, state)
        if divisor is not None:
            divisors[own] = divisor
        if kind is torch.optim.AdamW or group.get("decoupled_weight_decay"):
            threshold *= 1 - float(group["lr"]) * group["weight_decay"] / 2
        else:
            decays[own] = group["weight_decay"]
        gains[own] = float(group["lr"]) / threshold / divisors[own]
    steps.training = _nearest_training(groups[0])
    if not adaptive or optimizer.state:
        steps.gains, steps.divisors, steps.decay = gains, divisors if adaptive else None, decays
    return steps
