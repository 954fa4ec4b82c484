"""The peer for `solve`: Levenberg-Marquardt with geodesic acceleration, compiled by JAX.

usage: jax_gauss_newton.py poisson-2d|kovasznay SEED ERROR SECONDS
It prints the seconds until the relative error is under ERROR, or "inf". Compiling and measuring the
error are not counted. It has the problem file's network, normalized inputs and Sobol points.
"""
import itertools
import sys
import time

import jax
import numpy as np
from scipy.stats import qmc

jax.config.update("jax_enable_x64", True)
import jax.numpy as jnp  # noqa: E402
from jax.flatten_util import ravel_pytree  # noqa: E402
from jax.scipy.linalg import cho_factor, cho_solve  # noqa: E402
from jax_networks import kovasznay_flow, navier_stokes, plain, with_laplacian  # noqa: E402

name, seed, target, budget = sys.argv[1], int(sys.argv[2]), float(sys.argv[3]), float(sys.argv[4])
flow = name == "kovasznay"
low, high = (np.array([-0.5, -0.5]), np.array([1, 1.5])) if flow else (np.zeros(2), np.ones(2))
units = 2 / (high - low)
rng = np.random.default_rng(seed)
theta, unflatten = ravel_pytree([(rng.uniform(-1, 1, (a, b)) * np.sqrt(6 / (a + b)), np.zeros(b))
                                 for a, b in itertools.pairwise([2, 20, 20, 3] if flow else [2, 64, 1])])


def exact(h):
    x = low + (np.asarray(h) + 1) / units
    return kovasznay_flow(x) if flow else np.sin(np.pi * x).prod(axis=1, keepdims=True)


inside = 2 * qmc.Sobol(2, scramble=False).random(1024)[1:801] - 1
along, ones = np.linspace(-1, 1, 60), np.ones(60)
right = np.stack([ones, along], axis=1)
edge = np.concatenate([right, -right, right[:, ::-1], -right[:, ::-1]])
test = np.array(list(itertools.product(np.linspace(-1, 1, 100), repeat=2)))


def equation(p, h, known):
    fields = with_laplacian(unflatten(p), h, units)
    return navier_stokes(*fields) / 3 if flow else (fields[3] + 2 * np.pi**2 * known) / 6


def condition(outputs):
    return lambda p, h, known: (plain(unflatten(p), h) - known)[outputs]


terms = [(equation, inside), (condition(slice(0, 2)), edge)] + [(condition(slice(2, 3)), right)] * flow
terms = [(term, points, exact(points)) for term, points in terms]


def stacked(transform, p):
    parts = [jax.vmap(transform(term), (None, 0, 0))(p, h, known) / len(h) ** 0.5 for term, h, known in terms]
    return jnp.concatenate([part.reshape(-1, *part.shape[2:]) for part in parts])


def residuals(p):
    return stacked(lambda term: term, p)


@jax.jit
def linearize(p):
    jacobian = stacked(jax.jacrev, p)
    return residuals(p), jacobian, jacobian.T @ jacobian


@jax.jit
def attempt(p, r, jacobian, gram, damping):
    factor = cho_factor(gram + damping * jnp.eye(len(p)))
    v = -cho_solve(factor, r @ jacobian)
    linear, curved = jax.jvp(lambda q: jax.jvp(residuals, (q,), (v,))[1], (p,), (v,))
    a = -cho_solve(factor, curved @ jacobian)
    there = p + v + jnp.where(jnp.linalg.norm(a) < jnp.linalg.norm(v), a / 2, 0)
    return there, (r @ r - (residuals(there) ** 2).sum()) / -(linear @ (2 * r + linear))


model = linearize(theta)
damping = 1e-2 * float(model[2].diagonal().max())
jax.block_until_ready(attempt(theta, *model, damping))
truth, spent, predict = exact(test), 0.0, jax.jit(lambda p: plain(unflatten(p), test))
while spent < budget and np.linalg.norm(predict(theta) - truth) > target * np.linalg.norm(truth):
    begin = time.perf_counter()
    model = linearize(theta)
    for refusals in range(1, 13):
        there, ratio = attempt(theta, *model, damping)
        if ratio > 0:
            theta, damping = there, damping * min(max(1 - (2 * float(ratio) - 1) ** 3, 1 / 3), 2)
            break
        damping = min(damping * 2**refusals, 1e30)
    spent += time.perf_counter() - begin
print(spent if spent < budget else "inf")
