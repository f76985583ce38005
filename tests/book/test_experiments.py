"""The recorded experiments follow the protocol that the chapters describe."""

import numpy as np
import pytest
import torch
from torch import nn

from bench.experiments import mlps, modernise, protocol
from lenetbook import LeNet5, experiments, inputs, mnist

IMAGES, LABELS = mnist.sample("train")


@pytest.mark.parametrize("name", experiments.NAMES)
def test_each_recorded_rate_beat_both_its_neighbours_and_every_seed_is_there(name):
    for entry in experiments.load(name):
        tried, place = dict(entry.search), protocol.RATES.index(entry.rate)
        assert tried[entry.rate] == min(tried.values())
        assert {protocol.RATES[place - 1], protocol.RATES[place + 1]} <= set(tried)
        assert len(entry.final) == len(protocol.SEEDS)


def test_an_unknown_experiment_is_named():
    with pytest.raises(ValueError, match="no experiment 'mlp'; choose from mlps"):
        experiments.load("mlp")


@pytest.mark.parametrize("first", [0.0001, 0.03, 3.0])
def test_the_search_walks_to_the_best_rate(first):
    tried = protocol.climb(lambda rate: abs(np.log(rate / 0.01)), first)
    assert min(tried, key=tried.get) == 0.01 and {0.003, 0.03} <= set(tried)


def test_the_test_set_has_no_say_in_the_rate():
    def measure(labels):
        return protocol.measure(
            "linear",
            lambda seed: mlps.Perceptron([784, 10], seed),
            (IMAGES[:1200], LABELS[:1200]),
            (IMAGES[1200:], labels),
            **{"first_rate": 0.1, "batch": 32, "passes": 2, "search_passes": 1, "looks": 2},
        )

    true, false = measure(LABELS[1200:]), measure((LABELS[1200:] + 1) % 10)
    assert true.search == false.search
    assert true.final.max() < 0.25 and false.final.min() > 0.9


def test_with_no_changes_the_study_trains_lenet5():
    variant = modernise.Variant([], seed=2)
    assert np.allclose(variant.penalties(IMAGES[:8]).detach(), LeNet5(2).penalties(IMAGES[:8]), atol=1e-3)
    assert variant.parameters == 60_000


def test_after_four_changes_it_trains_the_usual_network():
    variant = modernise.Variant(list(modernise.STEPS)[:5], seed=0)
    net, stage = variant.net, [nn.ReLU(), nn.MaxPool2d(2)]
    top = [net.C5, nn.Flatten(), nn.ReLU(), net.F6, nn.ReLU(), net.scores]
    scores = nn.Sequential(net.C1, *stage, net.C3, *stage, *top)(torch.tensor(inputs.prepare(IMAGES[:8])))
    assert torch.allclose(scores, -variant.penalties(IMAGES[:8]), atol=1e-5)
    assert variant.parameters == 61_706
