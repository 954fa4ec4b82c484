"""Networks of the real PyTorch and JAX, whose own loss and Hessian are the reference."""

import os
import pathlib
import subprocess

import jax
import jax.numpy as jnp
import nbclient
import nbformat
import numpy as np
import pytest
import torch
from jax.flatten_util import ravel_pytree

import pinnscope

jax.config.update("jax_enable_x64", True)

# A hard constraint in two dimensions, and a system with an initial condition.
POISSON = {
    "problem": {"domain": {"x": [0, 1], "y": [0, 1]}, "equation": "-laplace(u) = 1 + x"},
    "network": {"transform": "x*(1 - x)*y*(1 - y)*net"},
}
PENDULUM = {
    "problem": {
        "domain": {"t": [0, 2]},
        "unknowns": ["u", "v"],
        "equation": ["u_t = v", "v_t = -sin(u)"],
        "boundary": [{"where": "t_min", "condition": ["u = 1", "v = 0"], "weight": 3}],
    }
}
SQUARE = np.random.default_rng(1).uniform(0, 1, (40, 2))
TIMES = np.random.default_rng(2).uniform(0, 2, (30, 1))


def stack(inputs, outputs, activation=torch.nn.Tanh):
    torch.manual_seed(0)
    linear = torch.nn.Linear
    return torch.nn.Sequential(
        linear(inputs, 5), activation(), linear(5, 5), activation(), linear(5, outputs)
    ).double()


def bubble(points):
    return points[..., :1] * (1 - points[..., :1]) * points[..., 1:] * (1 - points[..., 1:])


def slope(values, points):
    return torch.autograd.grad(values.sum(), points, create_graph=True)[0]


def torch_poisson(net):
    points = torch.tensor(SQUARE, requires_grad=True)
    first = slope(bubble(points) * net(points), points)
    laplacian = sum(slope(first[:, axis], points)[:, axis] for axis in range(2))
    return ((laplacian + 1 + points[:, 0]) ** 2).mean()


def torch_pendulum(net):
    t = torch.tensor(TIMES, requires_grad=True)
    u, v = net(t).split(1, dim=1)
    u0, v0 = net(torch.zeros(1, 1, dtype=torch.float64))[0]
    misses = (slope(u, t) - v) ** 2 + (slope(v, t) + torch.sin(u)) ** 2
    return misses.mean() + 3 * ((u0 - 1) ** 2 + v0**2)


def torch_sharpness(loss, net):
    def flat(value):
        parts = torch.autograd.grad(value, list(net.parameters()), create_graph=True, materialize_grads=True)
        return torch.cat([part.ravel() for part in parts])

    return torch.linalg.eigvalsh(torch.stack([flat(entry) for entry in flat(loss)]))[-1].item()


@pytest.mark.parametrize(
    "problem, points, outputs, loss_of, activation",
    [
        (POISSON, SQUARE, 1, torch_poisson, torch.nn.Tanh),
        (POISSON, SQUARE, 1, torch_poisson, torch.nn.GELU),
        (PENDULUM, TIMES, 2, torch_pendulum, torch.nn.SiLU),
    ],
)
def test_the_loss_and_sharpness_are_pytorchs(problem, points, outputs, loss_of, activation):
    net = stack(points.shape[1], outputs, activation)
    report = pinnscope.analyze(pinnscope.from_torch(net, problem, points=points))
    loss = loss_of(net)
    assert report["loss"] == pytest.approx(loss.item(), rel=1e-10)
    assert report["sharpness"] == pytest.approx(torch_sharpness(loss, net), rel=1e-6)


def jax_layers(inputs, outputs):
    random = np.random.default_rng(3)
    sizes = [inputs, 4, 4, outputs]
    return [
        (jnp.array(random.normal(size=shape)), jnp.array(random.normal(size=shape[1])))
        for shape in zip(sizes, sizes[1:])
    ]


def forward(layers, values):
    for weights, biases in layers[:-1]:
        values = jnp.tanh(values @ weights + biases)
    return values @ layers[-1][0] + layers[-1][1]


def constrained(layers, points):
    return bubble(points) * forward(layers, points)


def jax_poisson(layers):
    def miss(point):
        return jnp.trace(jax.hessian(lambda p: constrained(layers, p)[0])(point)) + 1 + point[0]

    return jnp.mean(jax.vmap(miss)(SQUARE) ** 2)


def jax_pendulum(layers):
    (u, v), (du, dv) = (
        each.T for each in jax.jvp(lambda t: forward(layers, t), (TIMES,), (np.ones_like(TIMES),))
    )
    u0, v0 = forward(layers, jnp.zeros(1))
    return jnp.mean((du - v) ** 2 + (dv + jnp.sin(u)) ** 2) + 3 * ((u0 - 1) ** 2 + v0**2)


@pytest.mark.parametrize(
    "problem, points, outputs, loss_of, function",
    [(POISSON, SQUARE, 1, jax_poisson, constrained), (PENDULUM, TIMES, 2, jax_pendulum, forward)],
)
def test_the_loss_and_sharpness_are_jaxs(problem, points, outputs, loss_of, function):
    layers = jax_layers(points.shape[1], outputs)
    network = pinnscope.from_layers(layers, problem, points=points, function=lambda p: function(layers, p))
    report = pinnscope.analyze(network)
    flat, unravel = ravel_pytree(layers)
    hessian = jax.jit(jax.hessian(lambda values: loss_of(unravel(values))))(flat)
    assert report["loss"] == pytest.approx(float(jax.jit(loss_of)(layers)), rel=1e-10)
    assert report["sharpness"] == pytest.approx(np.linalg.eigvalsh(hessian)[-1], rel=1e-6)


def test_another_function_is_refused():
    layers = jax_layers(2, 1)
    turned = [layers[0], (layers[1][0].T, layers[1][1]), layers[2]]
    net = stack(2, 1)
    for call in (
        lambda: pinnscope.from_layers(turned, POISSON, function=lambda p: constrained(layers, p)),
        lambda: pinnscope.from_layers(layers, POISSON, function=lambda p: forward(layers, p)),
        lambda: pinnscope.from_torch(stack(2, 1, torch.nn.ReLU), POISSON),
        lambda: pinnscope.from_torch(net, POISSON, function=lambda p: p[:, :1] * net(p)),
    ):
        with pytest.raises(pinnscope.InputError, match="another function"):
            call()


class Wrapped(torch.nn.Module):
    def __init__(self, after, **parameters):
        super().__init__()
        self.net, self.after = stack(2, 1), after
        for name, value in parameters.items():
            setattr(self, name, torch.nn.Parameter(torch.tensor(value, dtype=torch.float64)))

    def forward(self, points):
        return self.after(self.net, points)


def changed(change):
    net = stack(2, 1)
    change(net)
    return net


def tied(net):
    net.insert(3, torch.nn.Linear(5, 5).double()).insert(3, torch.nn.Tanh())
    net[4].weight = net[2].weight


@pytest.mark.parametrize(
    "module, cause",
    [
        (changed(lambda net: torch.nn.utils.parametrizations.weight_norm(net[2])), "weight_norm"),
        (changed(lambda net: net[0].requires_grad_(False)), "0.weight is frozen"),
        (changed(tied), "tied"),
        (changed(lambda net: net.insert(2, torch.nn.Dropout(0.1)).eval()), "Dropout"),
        (changed(lambda net: net[2].weight.register_hook(lambda slope: slope / 2)), "a slope"),
        (Wrapped(lambda net, p: net[2:](net[:2](p).detach())), "a slope"),
        (Wrapped(lambda net, p: net(p), gain=1.0), "also trains gain"),
        (Wrapped(lambda net, p: 3 * net(p)), "another function"),
        (Wrapped(lambda net, p: net(p.flip(1))), "another function"),
    ],
)
def test_a_module_that_trains_otherwise_is_refused(module, cause):
    with pytest.raises(pinnscope.InputError, match=cause):
        pinnscope.from_torch(module, POISSON)


def test_what_the_inputs_are_is_never_guessed(tmp_path):
    net = stack(2, 1)
    heat = {"domain": {"t": [0, 5], "x": [0, 1]}, "equation": "u_t = u_xx", "boundary": "none"}
    file = tmp_path / "heat.toml"
    file.write_text('[problem]\ndomain = { t = [0, 5], x = [0, 1] }\nequation = "u_t = u_xx"\nexact = "x"')
    for problem in ({"problem": heat}, file):
        with pytest.raises(pinnscope.InputError, match=r"written as \(t, x\)"):
            pinnscope.from_torch(net, problem)
    with pytest.raises(pinnscope.InputError, match="columns must be"):
        pinnscope.from_torch(net, {"problem": heat | {"domain": {"x": [0, 1], "t": [0, 5]}}}, points=SQUARE * [5, 1])
    with pytest.raises(pinnscope.InputError, match="needs `function`"):
        pinnscope.from_layers(jax_layers(2, 1), POISSON)
    normalized = {"network.normalize": True}
    with pytest.raises(pinnscope.InputError, match="as `function`"):
        pinnscope.from_torch(net, POISSON, normalized)
    network = pinnscope.from_torch(net, POISSON, normalized, points=SQUARE, function=lambda p: bubble(p) * net(2 * p - 1))
    assert network.loss == pytest.approx(torch_poisson(lambda p: net(2 * p - 1)).item(), rel=1e-10)


def test_a_trained_coefficient_counts_at_its_present_value():
    module = Wrapped(lambda net, p: net(p), rate=2.0)
    problem = {"problem": POISSON["problem"] | {"equation": "u_x = -rate*u", "infer": {"rate": 0.5}, "boundary": "none"}}
    with pytest.raises(pinnscope.InputError, match="infers rate"):
        pinnscope.from_torch(module.net, problem)
    points = torch.tensor(SQUARE, requires_grad=True)
    u = module(points)
    loss = ((slope(u, points)[:, :1] + module.rate * u) ** 2).mean()
    network = pinnscope.from_torch(module, problem, points=SQUARE, inferred={"rate": module.rate})
    assert pinnscope.analyze(network)["sharpness"] == pytest.approx(torch_sharpness(loss, module), rel=1e-6)


def test_a_monitor_follows_layers_after_checking_the_first():
    layers = jax_layers(2, 1)
    monitor = pinnscope.Monitor(POISSON, every=1, points=SQUARE, function=lambda p: constrained(layers, p))
    halved = [(weights / 2, biases) for weights, biases in layers]
    for step, each in enumerate([layers, halved]):
        assert monitor(step, each)["loss"] == pytest.approx(float(jax_poisson(each)), rel=1e-10)


def test_a_module_may_be_single_precision_and_hold_its_transform():
    class Whole(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.hidden, self.output = torch.nn.Linear(2, 7), torch.nn.Linear(7, 1, bias=False)

        def forward(self, points):
            return bubble(points) * self.output(torch.sin(self.hidden(points)))

    module = Whole()
    expected = module(torch.tensor(SQUARE).float()).detach()[:, 0]
    np.testing.assert_allclose(pinnscope.from_torch(module, POISSON)(SQUARE), expected, atol=1e-7)


def test_a_block_takes_the_users_own_points():
    net = stack(1, 2)
    moved = pinnscope.from_torch(net, PENDULUM, boundary=[[0.5]])
    u, v = net(torch.tensor([0.5]).double()).tolist()
    assert pinnscope.analyze(moved)["terms"][1]["loss"] == pytest.approx(3 * ((u - 1) ** 2 + v**2))


@pytest.mark.parametrize("name", ["rod", "kovasznay", "heat"])
def test_a_network_goes_to_pytorch_and_back(name):
    network = pinnscope.run(name, {"training.steps": 5, "training.polish": 0}, record=False).network
    low, high = np.array(list(network.domain.values())).T
    points = np.random.default_rng(4).uniform(low, high, (9, len(low)))
    module = pinnscope.to_torch(network)
    values = module(torch.tensor(points)).detach().numpy().squeeze()
    np.testing.assert_allclose(values, network(points), rtol=1e-10)
    back = pinnscope.from_torch(module, name, {"network.normalize": False})
    np.testing.assert_allclose(back(points), network(points), rtol=1e-10)


def test_a_monitor_follows_a_loop_and_saves_what_the_window_opens(tmp_path):
    net = stack(1, 2)
    optimizer = torch.optim.SGD(net.parameters(), lr=0.01)
    monitor = pinnscope.Monitor(PENDULUM, every=5, points=TIMES)
    losses = []
    for step in range(61):
        monitor(step, net, step_size=0.01)
        optimizer.zero_grad()
        loss = torch_pendulum(net)
        losses.append(loss.item())
        loss.backward()
        optimizer.step()
    log = monitor.history
    np.testing.assert_allclose(log["loss"], losses[::5], rtol=1e-10)
    np.testing.assert_allclose(log["gd"] * log["sharpness"], 2)
    saved = tmp_path / "training.toml"
    monitor.save(saved)
    assert pinnscope.load(saved).loss == log["loss"][-1]
    assert pinnscope.load(saved, {"training.start": "step-0"}).loss == log["loss"][0]
    window = os.path.join(os.environ["PINNSCOPE_BIN"], "pinnscope")
    subprocess.run([window, saved, "--set=training.steps=5", "--export", tmp_path / "a.png"], check=True)


@pytest.mark.parametrize("name, pictures", [("tour", 3), ("watching", 1)])
def test_the_notebook_runs(tmp_path, name, pictures):
    notebook = nbformat.read(pathlib.Path(__file__).parents[2] / f"examples/{name}.ipynb", as_version=4)
    nbclient.NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("image/png" in data for data in shown) == pictures
