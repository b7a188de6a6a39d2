"""Rates in two periods."""

from types import SimpleNamespace

import numpy as np
import pytest

from glitchscope.catalog.coverage import Span
from glitchscope.runs.rates import compare_periods

PERIODS = [(0, 3600), (3600, 7200)]


def view_of(time, detector, cluster):
    nothing = np.zeros(len(time), int)
    points = SimpleNamespace(id=nothing, time=time, detector=detector, detectors=["H1", "K1"])
    return SimpleNamespace(
        cut=SimpleNamespace(points=points, cluster=cluster),
        family_of=nothing,
        proposals=SimpleNamespace(family=nothing),
        verdicts=SimpleNamespace(families={}),
        names={},
    )


def test_a_detector_that_is_down_does_not_make_another_look_busy():
    steady, trebled = (
        np.arange(0, 7200, 12),
        np.r_[np.arange(0, 3600, 60), np.arange(3600, 7200, 20)],
    )
    time = np.r_[steady, trebled, steady[steady < 4000]]
    cluster = np.repeat(
        [1, 2, 3], [len(steady), len(trebled), len(time) - len(steady) - len(trebled)]
    )
    segments = [Span("K1", 0, 7200, None), Span("H1", 0, 4000, None)]
    changes = compare_periods(view_of(time, 1 * (cluster < 3), cluster), segments, PERIODS, None)
    found = {item.cluster: (item.ratio, item.significant) for item in changes.items}
    assert found == {2: (3, True), 1: (1, False), 3: (pytest.approx(1, abs=0.03), False)}


def test_steady_rates_are_seldom_called_changed():
    rng, segments = np.random.default_rng(0), [Span("K1", 0, 5000, None)]
    views = (
        view_of(rng.uniform(0, 5000, 400), np.ones(400, int), rng.integers(1, 6, 400))
        for _ in range(100)
    )
    assert sum(compare_periods(v, segments, PERIODS, None).items[0].significant for v in views) <= 3
