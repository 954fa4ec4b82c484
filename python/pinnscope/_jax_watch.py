"""Reads a JAX loss and an optax optimizer. Importing this imports JAX.

An optax state does not hold the step size or the decay rates, so the optimizer itself is asked: at
the limit, each step reverses the last, and its answer to such gradients gives the limit.
"""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.flatten_util import ravel_pytree

from ._curvature import Curvature, Steps, terms_of
from ._native import InputError
from ._network import Array

# The states of SGD, momentum, Adam, AMSGrad and RMSprop, and of what schedules and groups them.
_KNOWN = (
    "EmptyState", "TraceState", "ScaleByAdamState", "ScaleByAmsgradState", "ScaleByRmsState",
    "ScaleByRmsWithCountState", "ScaleByRStdDevState", "ScaleByScheduleState", "MaskedState", "MaskedNode",
    "PartitionState", "MultiTransformState", "InjectHyperparamsState", "InjectStatefulHyperparamsState",
    "WrappedScheduleState", "AddDecayedWeightsState",
)  # fmt: skip
_HUGE = 1e12  # a second moment beside which epsilon is nothing


def flat(tree: Any) -> Array:
    return np.concatenate([np.asarray(leaf, dtype=np.float64).ravel() for leaf in jax.tree.leaves(tree)])


class Loss:
    """A function of the parameters alone, compiled once."""

    def __init__(self, loss: Callable[[Any], Any]) -> None:
        def terms(parameters: Any) -> dict[str, Any]:
            given = terms_of(loss(parameters), lambda value: isinstance(value, jax.Array))
            return {name: term.sum() for name, term in given.items()}

        def total(parameters: Any, only: str | None) -> Any:
            return sum(term for name, term in terms(parameters).items() if only in (None, name))

        def product(parameters: Any, vector: Any, only: str | None) -> Any:
            weights, tree_of = ravel_pytree(parameters)
            gradient = jax.grad(lambda at: total(tree_of(at), only))
            return jax.jvp(gradient, (weights,), (vector.astype(weights.dtype),))

        self._terms, self._product = jax.jit(terms), jax.jit(product, static_argnums=2)

    def curvature(self, parameters: Any) -> Curvature:
        leaves = jax.tree.leaves(parameters)
        if not leaves or not all(hasattr(each, "dtype") and jnp.issubdtype(each.dtype, jnp.floating) for each in leaves):
            raise InputError("the parameters must be a tree of real arrays, as in monitor(step, parameters, state)")
        try:
            losses = {name: float(term) for name, term in self._terms(parameters).items()}
        except (jax.errors.ConcretizationTypeError, jax.errors.TracerArrayConversionError):
            raise InputError("the loss turns an array into a plain number, which has no gradient; leave out float(), .item() and NumPy") from None
        size = sum(each.size for each in leaves)
        if not flat(self._product(parameters, np.ones(size), None)).any():
            raise InputError("the loss does not depend on the parameters that it is given; is it under stop_gradient?")

        def product(only: str | None, vector: Array) -> Array:
            return flat(self._product(parameters, vector, only)[1])

        return Curvature(size, lambda vector: product(None, vector), losses, product)


def _with_states(change: Callable[..., Any], state: Any, *others: Any) -> Any:
    """With change(state, *others) in place of each of optax's own states, from the inside out."""
    if isinstance(state, dict):
        return type(state)({key: _with_states(change, state[key], *(each[key] for each in others)) for key in state})
    if not isinstance(state, (tuple, list)):
        return state
    parts = [_with_states(change, *each) for each in zip(state, *others)]
    if not hasattr(state, "_fields"):
        return type(state)(parts)
    whole = type(state)(*parts)
    return change(whole, *others) if type(state).__module__.startswith("optax") else whole


def _squares_in(state: Any) -> list[str]:
    """The fields that the gradient is divided by. A centred RMSprop's mean is one of them."""
    names = ["nu", "nu_max", "mu"] if "StdDev" in type(state).__name__ else ["nu", "nu_max"]
    return [name for name in names if name in state._fields]


def _filled(state: Any, value: float) -> Any:
    return state._replace(
        **{name: jax.tree.map(lambda each: jnp.full_like(each, value), getattr(state, name)) for name in _squares_in(state)}
    )


def _rewound(state: Any, decayed: Any, square: float | None) -> Any:
    """One step without a gradient leads from it to `state`, or to a second moment of `square`."""
    count = getattr(state, "count") if "count" in state._fields else None
    if square is not None:
        state = _filled(state, square)
    changes = {} if count is None else {"count": jnp.maximum(count - 1, 0)}
    for name in _squares_in(state):
        def before(now: Any, rate: Any, name: str = name) -> Any:
            if square is None or name == "nu_max":
                return now if name == "nu_max" else now / rate
            return 0 * now if name == "mu" else now / rate * (1 if count is None else 1 - rate**count)

        changes[name] = jax.tree.map(before, getattr(state, name), getattr(decayed, name))
    return state._replace(**changes)


def _answer(optimizer: Any, parameters: Any, state: Any, gradient: Any, move: Any) -> Any:
    """The update for a gradient and weights that change sign at each step, once it has settled."""
    leaves, shape = jax.tree.flatten(state)
    real = [index for index, each in enumerate(leaves) if jnp.issubdtype(jnp.result_type(each), jnp.floating)]

    def step(gradient: Any, memory: list[Any], weights: Any) -> Any:
        given = dict(zip(real, memory))
        update, after = optimizer.update(gradient, shape.unflatten([given.get(*each) for each in enumerate(leaves)]), weights)
        return update, [jax.tree.leaves(after)[index] for index in real]

    memory = [leaves[index] for index in real]
    linear = jax.linearize(step, jax.tree.map(jnp.zeros_like, parameters), memory, parameters)[1]

    def settle(_round: Any, now: Any) -> Any:
        return jax.tree.map(lambda one, other: (one - other) / 2, now, linear(gradient, now, move)[1])

    return linear(gradient, jax.lax.fori_loop(0, 30, settle, jax.tree.map(jnp.zeros_like, memory)), move)[0]


class Optimizer:
    def __init__(self, optimizer: Any) -> None:
        def answers(parameters: Any, state: Any) -> list[Any]:
            zeros, ones = (jax.tree.map(fill, parameters) for fill in (jnp.zeros_like, jnp.ones_like))
            weights, tree_of = ravel_pytree(parameters)
            uneven = tree_of(1 + jax.random.uniform(jax.random.key(0), weights.shape, weights.dtype))
            decayed = optimizer.update(zeros, _with_states(lambda each: _filled(each, 1), state), parameters)[1]

            def at(square: float | None, gradient: Any = ones, move: Any = zeros) -> Any:
                earlier = _with_states(lambda each, rates: _rewound(each, rates, square), state, decayed)
                return _answer(optimizer, parameters, earlier, gradient, move)

            return [at(None), at(None, zeros, ones), at(_HUGE), at(4 * _HUGE), jax.tree.map(jnp.divide, at(None, uneven), uneven)]

        self._answers = jax.jit(answers)

    def steps(self, parameters: Any, state: Any, flatten: Callable[[Any], Array] = flat) -> Steps:
        if state is None:
            raise InputError("an optax optimizer needs its state, as in monitor(step, parameters, state)")
        found: list[Any] = []
        _with_states(lambda each: found.append(each) or each, state)  # type: ignore[func-returns-value]
        steps = Steps("the optimizer")
        if any(type(each).__name__ not in _KNOWN for each in found):
            return steps
        own, decay, huge, huger, uneven = map(flatten, self._answers(parameters, state))
        moved = own != 0
        divided = ~np.isclose(huger, huge, rtol=1e-3, atol=0)
        # Each weight has to answer its own gradient alone, over the root of any second moment.
        if not (np.allclose(uneven, own, rtol=1e-3, atol=0) and (own <= 0).all() and np.allclose(2 * huger[divided], huge[divided], rtol=1e-3, atol=0)):
            return steps
        steps.gains = -own / (2 + decay)
        if (moved & divided).any():
            steps.divisors = np.where(moved & divided, np.sqrt(_HUGE) * huge / np.where(moved, own, 1), 1)
            # With the usual β₁ this step size has the same limit, and with any other it is a guess.
            size = 38 * float(np.median((steps.gains * steps.divisors)[moved & divided]))
            steps.training = {"methods": ["adam"], "step_size": size}
        return steps
