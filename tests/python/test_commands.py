"""The commands, with no PyTorch or JAX."""

import csv
import json
import os
import signal
import subprocess
import threading
import time

import numpy as np
import pytest

import pinnscope

SLOPE = {
    "problem": {
        "domain": {"x": [0, 1]},
        "equation": "u_x = 2*x",
        "exact": "x^2",
        "boundary": [{"where": "x_min", "condition": "u = 0"}],
    },
    "network": {"hidden": np.array([6])},
}


def command_line(command, name, settings, *more):
    flags = [f"--set={key}={json.dumps(value)}" for key, value in settings.items()]
    program = os.path.join(os.environ["PINNSCOPE_BIN"], "pinnscope-cli")
    return json.loads(subprocess.check_output([program, command, name, "--json", *flags, *more]))


SHORT = {"training.start": "random", "training.methods": ["adam"], "training.steps": 200}


@pytest.mark.parametrize(
    "command, name, settings",
    [
        ("analyze", "poisson-1d", {"training.start": "high"}),
        ("run", "lorenz", {"training.steps": 20, "training.polish": 0}),
        ("advise", "poisson-1d", SHORT),
        ("diagnose", "poisson-1d", SHORT),
        ("study", "critical-step", {"training.members": 3, "training.steps": 200}),
    ],
)
def test_a_result_equals_the_command_lines(command, name, settings):
    assert getattr(pinnscope, command)(name, settings) == command_line(command, name, settings)


def test_a_history_equals_the_csv(tmp_path):
    settings = {"training.steps": 30, "training.members": 2}
    command_line("run", "poisson-1d", settings, f"--csv={tmp_path}/run.csv", "--measure=sharpness")
    with open(tmp_path / "run.csv") as file:
        rows = [row for row in csv.DictReader(file) if (row["method"], row["member"]) == ("sgd", "1")]
    result = pinnscope.run("poisson-1d", settings, measure="sharpness")
    for column in ("step", "loss", "sharpness"):
        assert list(result.histories[3][column]) == [float(row[column]) for row in rows]
    assert result.networks[3].loss == result["runs"][3]["loss"]


def test_a_solution_gives_derivatives_anywhere_and_can_be_saved(tmp_path):
    solution = pinnscope.solve(SLOPE, seconds=600)
    x = np.array([[0.1, 0.37], [0.5, 0.93]])
    np.testing.assert_allclose(solution(x), x**2, atol=1e-6)
    np.testing.assert_allclose(solution(x.ravel(), ["u_x", "u_xx"])[1], [0.74, 2], atol=1e-4)
    assert solution["verdict"] == "trusted"
    assert solution(0.5).shape == ()
    solution.network.save(tmp_path / "solved.toml")
    assert pinnscope.load(tmp_path / "solved.toml").loss == solution["loss"]
    assert pinnscope.analyze(solution)["loss"] == pytest.approx(solution["loss"], rel=1e-3)


def test_an_undetermined_problem_is_not_passed_off_as_solved():
    problem = {
        "domain": {"x": [0, 1]},
        "equation": "u_xx = 2",
        "boundary": [{"where": "x_min", "condition": "u = 0"}],
    }
    with pytest.warns(RuntimeWarning, match="no condition on x_max"):
        solution = pinnscope.solve({"problem": problem, "network": {"hidden": [6]}}, seconds=600)
    assert solution["verdict"] == "doubtful"
    assert solution["error_estimates"]["u"] >= 1


def test_results_draw_themselves(tmp_path):
    line = pinnscope.run("poisson-1d", {"training.steps": 20}).plot("u", "u_x")
    assert [axes.get_title() for axes in line.axes] == ["u", "u_x", "loss"]
    plate = pinnscope.load("plate-with-holes").plot()
    assert 0.01 < np.ma.getmaskarray(plate.axes[0].collections[0].get_array()).mean() < 0.5
    small = {"study.rows": 3, "study.columns": 3, "training.steps": 50, "training.members": 2}
    study = pinnscope.study("stability-map", small).plot()
    assert study.axes[0].collections[0].get_array().size == 9
    for figure in (line, plate, study):
        figure.savefig(tmp_path / "figure.png")


W = [np.ones((1, 3)), np.ones((3, 1))]


@pytest.mark.parametrize(
    "call, words",
    [
        (lambda: pinnscope.run("heat", {"training.lr": 0.1}), "step_size"),
        (lambda: pinnscope.run("haet"), "heat"),
        (lambda: pinnscope.run(3), "a name, a path"),
        (lambda: pinnscope.run("heat", ["training.steps=3"]), "dict"),
        (lambda: pinnscope.run("heat", {"training.steps": None}), "steps is None"),
        (lambda: pinnscope.run("heat", measure="sharpnes"), "sharpness"),
        (lambda: pinnscope.solve("heat", seconds=-1), "above 0"),
        (lambda: pinnscope.load({"problem": {"equation": "u_x = 1"}}), "domain"),
        (lambda: pinnscope.load("heat")(np.zeros((4, 3))), r"\(4, 3\).*x and t"),
        (lambda: pinnscope.load("heat")(np.zeros((0, 2))), "no points"),
        (lambda: pinnscope.load("heat")([[np.nan, 0]]), "not finite"),
        (lambda: pinnscope.load("heat")([["a", "b"]]), "real numbers"),
        (lambda: pinnscope.load("heat")([[0, 0]], "w_x"), "w"),
        (lambda: pinnscope.load("heat")([[0, 0]], []), "no formula"),
        (lambda: pinnscope.load("diagonal-linear")([0]), "no PDE"),
        (lambda: pinnscope.from_layers([], SLOPE), "hidden layer"),
        (lambda: pinnscope.from_layers(np.ones(10), SLOPE), "pair"),
        (lambda: pinnscope.from_layers([(np.ones(3), W[0])] * 2, SLOPE), "inputs, units"),
        (lambda: pinnscope.from_layers([(w.T, None) for w in W], SLOPE), "layer 1 maps 3 inputs"),
        (lambda: pinnscope.from_layers([(w, np.ones(2)) for w in W], SLOPE), "3 units, but 2 biases"),
        (lambda: pinnscope.from_layers([(w, None) for w in W], SLOPE, activation="relu"), "tanh"),
        (lambda: pinnscope.Monitor(SLOPE).save("never.toml"), "nothing yet"),
    ],
)
def test_bad_input_names_its_cause(call, words):
    with pytest.raises(pinnscope.InputError, match=words):
        call()


def test_a_long_call_lets_python_run_and_stops_on_ctrl_c():
    # A shell's background job ignores the signal, and the run would never end.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    shares = []

    def press_ctrl_c():
        while not shares or shares[-1] == 0:
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=press_ctrl_c, daemon=True).start()
    with pytest.raises(KeyboardInterrupt) as stop:
        pinnscope.run("poisson-1d", {"training.steps": 10**10}, record=False, progress=shares.append)
    assert stop.value.result["interrupted"]
    assert 0 < stop.value.result["runs"][0]["steps"] < 10**10
