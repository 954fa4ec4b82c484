"""What the two JAX peers share. A network is a list of (weights, biases), and a point is a last axis."""
import jax.numpy as jnp
import numpy as np

VISCOSITY = 0.05


def plain(p, h):
    for w, b in p[:-1]:
        h = jnp.tanh(h @ w + b)
    return h @ p[-1][0] + p[-1][1]


def with_laplacian(p, h, units=(1.0, 1.0), second=1.0):
    """The outputs, their two slopes and u_xx + second * u_yy, carried forward together."""
    z, zx, zy, lap = h @ p[0][0] + p[0][1], units[0] * p[0][0][0], units[1] * p[0][0][1], 0.0
    for w, b in p[1:]:
        t = jnp.tanh(z)
        s = 1 - t * t
        bent = s * (lap - 2 * t * (zx**2 + second * zy**2))
        z, zx, zy, lap = t @ w + b, (s * zx) @ w, (s * zy) @ w, bent @ w
    return z, zx, zy, lap


def navier_stokes(z, zx, zy, lap):
    carried = z[..., :1] * zx + z[..., 1:2] * zy - VISCOSITY * lap
    return jnp.stack([carried[..., 0] + zx[..., 2], carried[..., 1] + zy[..., 2], zx[..., 0] + zy[..., 1]], axis=-1)


def kovasznay_flow(points):
    k = 1 / (2 * VISCOSITY) - np.sqrt(1 / (2 * VISCOSITY) ** 2 + 4 * np.pi**2)
    decay, angle = np.exp(k * points[:, 0]), 2 * np.pi * points[:, 1]
    return np.stack([1 - decay * np.cos(angle), k / (2 * np.pi) * decay * np.sin(angle), (1 - decay**2) / 2], axis=1)
