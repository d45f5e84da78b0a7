"""Pickling, executors, the GIL and Ctrl-C."""

import logging
import multiprocessing
import pickle
import signal
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager

import networkx as nx
import pytest
from conftest import EXAMPLES, assert_same
from dask.distributed import Client, LocalCluster

import placate

# Only a hang would reach it.
PATIENCE = 300


def processes(start):
    return lambda: ProcessPoolExecutor(2, multiprocessing.get_context(start))


@contextmanager
def dask():
    with (
        LocalCluster(n_workers=2, threads_per_worker=2, dashboard_address=None) as cluster,
        Client(cluster) as client,
        client.get_executor() as executor,
    ):
        yield executor


@pytest.fixture(scope="module")
def folds(panel):
    formula, graphs = "cases ~ rain + bym2(area, graph='map')", {"map": nx.path_graph(range(1, 10))}
    return [
        placate.Model(formula, panel[panel["month"] % 4 != fold], "poisson", graphs=graphs)
        for fold in range(4)
    ]


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize(
    "start",
    [lambda: ThreadPoolExecutor(3), processes("fork"), processes("spawn"), dask],
    ids=["threads", "fork", "spawn", "dask"],
)
def test_executors_give_what_a_loop_does(folds, panel, start):
    # Fitting first leaves this process with worker threads, which a forked child lacks.
    serial = [model.fit() for model in folds]
    with start() as executor:
        fits = list(executor.map(placate.Model.fit, folds, timeout=PATIENCE))
        predicted = executor.submit(placate.Fit.predict, serial[0], panel, by="zone").result(PATIENCE)
        error = executor.submit(placate.fit, "cases ~ snow", panel, "poisson").exception(PATIENCE)
    for found, wanted in zip(fits, serial, strict=True):
        assert_same(found.parameters, wanted.parameters)
        assert_same(found.predictor, wanted.predictor)
    assert_same(predicted, serial[0].predict(panel, by="zone"))
    assert isinstance(error, placate.InputError) and "no column `snow`" in str(error)


def test_the_number_of_threads_changes_nothing(folds):
    assert_same(folds[0].fit(threads=1).effects, folds[0].fit(threads=3).effects)


def test_a_pickle_holds_only_the_columns_in_use(panel):
    model = placate.Model("cases ~ rain", panel.assign(patient="Confidential"), "poisson")
    assert b"Confidential" not in pickle.dumps(model) + pickle.dumps(model.fit())


INTERRUPTED = """
import signal, sys, threading, time
import numpy as np, placate

signal.signal(signal.SIGINT, signal.default_int_handler)
random = np.random.default_rng(1)
data = {name: random.integers(0, levels, 100_000) for name, levels in [("y", 3), ("a", 9000), ("b", 99)]}
model = placate.Model("y ~ (1 | a) + (1 | b)", data, "poisson")

def watch(start=time.process_time()):
    # This thread can run during the fit only if the fit lets go of the GIL.
    while time.process_time() < start + 0.5:
        time.sleep(0.01)
    print("fitting", flush=True)

threading.Thread(target=watch).start()
try:
    model.fit(method="mcmc", threads=1)
except KeyboardInterrupt:
    print("interrupted", placate.fit("y ~ 1", {"y": [1, 2]}, "poisson").size.fitted)
"""


def test_ctrl_c_stops_a_fit_and_leaves_python_working():
    with subprocess.Popen([sys.executable, "-c", INTERRUPTED], stdout=subprocess.PIPE, text=True) as child:
        try:
            assert child.stdout.readline() == "fitting\n"
            child.send_signal(signal.SIGINT)
            assert (child.communicate(timeout=PATIENCE)[0], child.returncode) == ("interrupted 2\n", 0)
        finally:
            child.kill()


def test_a_long_wait_is_logged_and_a_short_one_is_not(caplog):
    placate.fit("y ~ 1", {"y": [1, 2]}, "poisson")
    assert not caplog.records

    def stop(record):
        raise TimeoutError(record.getMessage())

    # This would take minutes, and is stopped at its first note.
    long = {"y": [row * row % 7 for row in range(50_000)], "t": list(range(50_000))}
    logging.getLogger("placate").addFilter(stop)
    try:
        with pytest.raises(TimeoutError, match="50,000 rows"):
            placate.fit("y ~ rw1(t)", long, "poisson", method="mcmc")
    finally:
        logging.getLogger("placate").removeFilter(stop)


def test_the_command_does_not_wait_for_pandas():
    call = [sys.executable, "-X", "importtime", "-m", "placate", "fit", "cases ~ 1", "--family", "poisson"]
    done = subprocess.run([*call, "--data", EXAMPLES / "panel/data.csv"], capture_output=True, text=True)
    assert "Intercept" in done.stdout and "placate._native" in done.stderr and "numpy" not in done.stderr
