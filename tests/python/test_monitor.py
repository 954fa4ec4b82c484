"""The monitor on any model, against dense Hessians and against what real optimizers then do."""

import json
import os
import random
import subprocess

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
import torch

import pinnscope

jax.config.update("jax_enable_x64", True)

# The loss is ½ θᵀHθ, in two blocks of weights.
ROOT = np.random.default_rng(0).normal(size=(12, 12))
HESSIAN = ROOT @ ROOT.T / 12
START = np.random.default_rng(1).normal(size=12)
# An adaptive method keeps its divisor if β₂ is all but 1, and the later gradients are tiny.
HELD = 1 - 1e-9
TORCH = {
    "sgd": lambda p, lr: torch.optim.SGD(p, lr),
    "decay": lambda p, lr: torch.optim.SGD(p, lr, weight_decay=0.7),
    "momentum": lambda p, lr: torch.optim.SGD(p, lr, momentum=0.8, dampening=0.3),
    "nesterov": lambda p, lr: torch.optim.SGD(p, lr, momentum=0.8, nesterov=True),
    "groups": lambda p, lr: torch.optim.SGD([{"params": p[:1], "lr": 3 * lr, "momentum": 0.5}, {"params": p[1:]}], lr),
    "adam": lambda p, lr: torch.optim.Adam(p, lr, betas=(0.7, HELD)),
    "adamw": lambda p, lr: torch.optim.AdamW(p, lr, betas=(0.7, HELD), weight_decay=0.1),
    "amsgrad": lambda p, lr: torch.optim.Adam(p, lr, betas=(0.7, HELD), amsgrad=True),
    "rmsprop": lambda p, lr: torch.optim.RMSprop(p, lr, alpha=HELD, momentum=0.5, centered=True),
}
OPTAX = {
    "sgd": optax.sgd,
    "momentum": lambda lr: optax.sgd(lr, 0.8),
    "nesterov": lambda lr: optax.sgd(lr, 0.8, nesterov=True),
    "groups": lambda lr: optax.partition({"a": optax.sgd(lr, 0.5), "b": optax.set_to_zero()}, ["a", "b"]),
    "schedule": lambda lr: optax.sgd(optax.piecewise_constant_schedule(lr / 5, {50: 5})),
    "adam": lambda lr: optax.adam(lr, 0.7, HELD),
    "adamw": lambda lr: optax.adamw(lr, 0.7, HELD, weight_decay=0.1),
    "amsgrad": lambda lr: optax.amsgrad(lr, 0.7, HELD),
    "rmsprop": lambda lr: optax.rmsprop(lr, HELD, momentum=0.5),
}
PRIMING, STEPS = 100_000, 1500


def torch_run(name, size, steps):
    """The monitor's ratio, and how much the weights have grown."""
    weights = [torch.tensor(1e-30 * part, requires_grad=True) for part in np.split(START, 2)]
    optimizer = TORCH[name](weights, size)

    def loss():
        return torch.cat(weights) @ torch.tensor(HESSIAN) @ torch.cat(weights) / 2

    for step in range(steps + 1):
        optimizer.zero_grad()
        loss().backward()
        optimizer.step()
        for index, state in enumerate(optimizer.state.values() if step == 0 else []):
            # The first step, with no divisor yet, was a leap.
            weights[index].data = torch.tensor(1e-30 * np.split(START, 2)[index])
            state.get("momentum_buffer", torch.zeros(1)).zero_()
            for key in {"exp_avg_sq", "square_avg"} & set(state):
                state["step"].fill_(PRIMING)
                state[key] += (1 + 3 * index) * (1 - HELD**PRIMING if key == "exp_avg_sq" else 1)
            if "max_exp_avg_sq" in state:
                state["max_exp_avg_sq"] += 2 * state["exp_avg_sq"]
    ratio = pinnscope.Monitor(optimizer=optimizer, loss=loss).measure(0)["limit_ratio"]
    return ratio, torch.cat(weights).norm().item() / 1e-30


def optax_run(name, size, steps):
    weights = [jnp.array(1e-30 * part) for part in np.split(START, 2)]
    optimizer = OPTAX[name](size)

    def loss(at):
        return jnp.concatenate(at) @ HESSIAN @ jnp.concatenate(at) / 2

    def step(_, now):
        update, state = optimizer.update(jax.grad(loss)(now[0]), now[1], now[0])
        return optax.apply_updates(now[0], update), state

    state = optimizer.init(weights)
    if optax.tree.get(state, "nu") is not None:
        squares = 1 if name == "rmsprop" else 1 - HELD**PRIMING
        state = optax.tree.set(state, nu=[squares * jnp.ones(6), 4 * squares * jnp.ones(6)])
        state = state if name == "rmsprop" else optax.tree.set(state, count=jnp.array(PRIMING, jnp.int32))
    weights, state = jax.lax.fori_loop(0, max(steps, 60), step, (weights, state))
    ratio = pinnscope.Monitor(optimizer=optimizer, loss=loss).measure(0, weights, state)["limit_ratio"]
    return ratio, float(jnp.linalg.norm(jnp.concatenate(weights))) / 1e-30


@pytest.mark.parametrize("run, name", [(torch_run, name) for name in TORCH] + [(optax_run, name) for name in OPTAX])
def test_a_real_run_is_stable_just_under_the_limit_and_not_just_over(run, name):
    limit = 0.1
    for _ in range(12 if name == "adamw" else 1):  # its decay makes the limit depend on the step size
        limit /= run(name, limit, 0)[0]
    assert run(name, 0.98 * limit, STEPS)[1] < 10
    # In a longer run, AdamW's weights would grow until they raised its divisor.
    assert run(name, 1.02 * limit, 150 if name == "adamw" else STEPS)[1] > 1000


class Gated(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.gate, self.last = torch.nn.Linear(1, 5), torch.nn.Linear(1, 5), torch.nn.Linear(5, 1)
        self.norm, self.drop = torch.nn.BatchNorm1d(5), torch.nn.Dropout(0.1)
        self.gate.bias.requires_grad_(False)

    def forward(self, x):
        return self.last(self.drop(self.norm(self.first(x))).sin() * self.gate(x).tanh())


def trained(watch, dtype=torch.float32, kind=torch.optim.Adam):
    torch.manual_seed(0)
    random.seed(0)
    np.random.seed(0)
    module = Gated().to(dtype)
    optimizer = kind(module.parameters(), 0.02)
    scheduler = torch.optim.lr_scheduler.StepLR(optimizer, 10, 0.5)

    def terms():
        x = torch.rand(20, 1, dtype=dtype) + 0.01 * (random.random() + np.random.rand())
        return {"fit": (module(x) - x**2).square().mean(), "stiff": 500 * module.last.bias.square().sum()}

    monitor = pinnscope.Monitor(optimizer=optimizer, loss=terms, every=5)
    for step in range(1, 21):
        optimizer.zero_grad()
        sum(terms().values()).backward()
        optimizer.step()
        if watch:
            with torch.no_grad():
                monitor(step)
        scheduler.step()
    return module, optimizer, monitor, terms


def test_watching_changes_nothing():
    (plain, plain_optimizer, *_), (watched, optimizer, monitor, _) = trained(False), trained(True)
    torch.testing.assert_close(watched.state_dict(), plain.state_dict(), rtol=0, atol=0)
    torch.testing.assert_close(optimizer.state_dict()["state"], plain_optimizer.state_dict()["state"], rtol=0, atol=0)
    torch.testing.assert_close([p.grad for p in watched.parameters()], [p.grad for p in plain.parameters()], rtol=0, atol=0)
    assert list(monitor.history["step_size"]) == [0.02, 0.02, 0.01, 0.01]
    assert "The term stiff holds" in monitor.summary() and "full batch" in monitor.summary()


def test_the_sharpness_is_that_of_the_dense_hessian_whatever_the_optimizer():
    module, _, monitor, terms = trained(False, torch.float64, torch.optim.Adagrad)
    row = monitor.measure(20)
    weights = [each for each in module.parameters() if each.requires_grad]

    def flat(value):
        parts = torch.autograd.grad(value, weights, create_graph=True, materialize_grads=True)
        return torch.cat([each.ravel() for each in parts])

    hessian = torch.stack([flat(entry) for entry in flat(sum(terms().values()))]).detach()
    assert row["sharpness"] == pytest.approx(torch.linalg.eigvalsh(hessian)[-1].item(), rel=1e-3)
    assert np.isnan(row["limit_ratio"]) and "No limit is known for Adagrad" in monitor.summary()


@pytest.mark.parametrize("optimizer", [optax.lion(0.1), optax.lamb(0.1), optax.adamax(0.1), optax.adagrad(0.1), optax.adam(0.1)])
def test_optax_has_a_limit_only_where_it_is_known(optimizer, request):
    weights = {"a": jnp.array(START, jnp.float32)}

    def loss(at):
        return at["a"] @ HESSIAN.astype(np.float32) @ at["a"] / 2

    state = optimizer.init(weights)
    for _ in range(3):
        state = optimizer.update(jax.grad(loss)(weights), state, weights)[1]
    row = pinnscope.Monitor(optimizer=optimizer, loss=loss).measure(3, weights, state)
    assert row["sharpness"] == pytest.approx(np.linalg.eigvalsh(HESSIAN)[-1], rel=1e-3)
    if request.node.callspec.indices["optimizer"] < 4:
        assert np.isnan(row["limit_ratio"])
        return
    divisors = np.abs(HESSIAN @ START)
    top = np.linalg.eigvalsh(HESSIAN / np.sqrt(np.outer(divisors, divisors)))[-1]
    assert row["preconditioned_sharpness"] == pytest.approx(top, rel=2e-3)


WEIGHT = torch.ones(3, requires_grad=True)


def stepping():
    (loss := WEIGHT.square().sum()).backward()
    return loss


@pytest.mark.parametrize(
    "loss, words",
    [
        (lambda: WEIGHT.square().sum().detach(), "detached"),
        (lambda: WEIGHT.square().sum().item(), "is a float"),
        (lambda: {"pde": WEIGHT.square()}, r"term pde has the shape \(3,\)"),
        (lambda: torch.ones(1, requires_grad=True).sum(), "none of the optimizer's parameters"),
        (stepping, "calls backward"),
        (WEIGHT.sum(), "must be a function"),
    ],
)
def test_a_bad_closure_names_its_cause(loss, words):
    with pytest.raises(pinnscope.InputError, match=words):
        pinnscope.Monitor(optimizer=torch.optim.SGD([WEIGHT], 0.1), loss=loss).measure(0)
    assert WEIGHT.grad is None


@pytest.mark.parametrize(
    "loss, words",
    [(lambda p: p**2, "shape"), (lambda p: float(p.sum()), "plain number"), (lambda p: jax.lax.stop_gradient(p.sum()), "stop_gradient")],
)
def test_a_bad_function_of_jax_names_its_cause(loss, words):
    with pytest.raises(pinnscope.InputError, match=words):
        pinnscope.Monitor(optimizer=optax.sgd(0.1), loss=loss).measure(0, jnp.ones(3), optax.sgd(0.1).init(jnp.ones(3)))


def test_the_log_opens_in_the_window(tmp_path):
    monitor = trained(True)[2]
    assert len(monitor.plot().axes) == 4
    monitor.save(tmp_path / "log.json")
    assert json.loads((tmp_path / "log.json").read_text())["history"]["sharpness"] == list(monitor.history["sharpness"])
    window = os.path.join(os.environ["PINNSCOPE_BIN"], "pinnscope")
    subprocess.run([window, tmp_path / "log.json", "--export", tmp_path / "log.svg"], check=True)
    assert "preconditioned" in (tmp_path / "log.svg").read_text()


def test_with_a_problem_it_agrees_and_saves_the_optimizer(tmp_path):
    torch.manual_seed(0)
    module = torch.nn.Sequential(torch.nn.Linear(1, 5), torch.nn.Tanh(), torch.nn.Linear(5, 1)).double()
    x = torch.linspace(0, 1, 15).double()[:, None].requires_grad_()
    problem = {"problem": {"domain": {"x": [0, 1]}, "equation": "u_x = u + 1"}, "network": {"transform": "x*net"}}

    def loss():
        u = x * module(x)
        return (torch.autograd.grad(u.sum(), x, create_graph=True)[0] - u - 1).square().mean()

    optimizer = torch.optim.Adam(module.parameters(), 0.03, betas=(0.8, 0.99))
    for _ in range(30):
        optimizer.zero_grad()
        loss().backward()
        optimizer.step()
    monitor = pinnscope.Monitor(problem, optimizer=optimizer, points=x)
    row, own = monitor.measure(30, module), pinnscope.Monitor(optimizer=optimizer, loss=loss).measure(30)
    assert row["limit_ratio"] == pytest.approx(own["limit_ratio"], rel=1e-3)
    monitor.save(tmp_path / "adam.toml")
    assert "beta1 = 0.8" in (tmp_path / "adam.toml").read_text()
    assert [run["method"] for run in pinnscope.run(tmp_path / "adam.toml", {"training.steps": 1})["runs"]] == ["adam"]
