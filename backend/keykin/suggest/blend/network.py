"""From features to the chance that the advertiser wants a candidate: a linear model plus one small hidden layer."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from keykin.suggest.types import Floats

HIDDEN_UNITS = 32
PASSES, BATCH_ADS = 6, 32
LEARNING_RATE, WEIGHT_DECAY = 0.01, 0.1

# The log-odds that training starts from: few candidates are wanted.
FIRST_BIAS = -4.5


class Network(NamedTuple):
    hidden: Floats
    hidden_bias: Floats
    output: Floats
    linear: Floats
    bias: Floats

    def forward(self, features: Floats) -> tuple[Floats, Floats]:
        """Each row's chance, and the hidden layer."""
        layer = features @ self.hidden
        layer += self.hidden_bias
        np.maximum(layer, 0, out=layer)
        log_odds = layer @ self.output + features @ self.linear + self.bias
        return 1 / (1 + np.exp(np.minimum(-log_odds, 30))), layer


class Example(NamedTuple):
    """One ad's candidates, and which of them its advertiser chose."""

    features: Floats
    chosen: NDArray[np.bool_]


def fit(examples: list[Example], random: np.random.Generator) -> Network:
    """Logistic loss by AdamW on standardised features."""
    sample = np.concatenate([example.features for example in examples[:: 1 + len(examples) // 500]])
    mean, spread = sample.mean(axis=0), sample.std(axis=0)
    # A feature that never varies here, such as those of descriptions where no ad has one, gets no weight.
    scale = np.where(spread > 1e-4, 1 / (spread + 0.05), 0).astype(np.float32)
    count = len(mean)
    network = Network(
        (random.normal(size=(count, HIDDEN_UNITS)) / np.sqrt(count)).astype(np.float32),
        np.zeros(HIDDEN_UNITS, np.float32),
        random.normal(0, 0.1, HIDDEN_UNITS).astype(np.float32),
        np.zeros(count, np.float32),
        np.full(1, FIRST_BIAS, np.float32),
    )
    for example in examples:
        example.features[:] = (example.features - mean) * scale

    momenta, energies = ([np.zeros_like(weights) for weights in network] for _ in range(2))
    steps = PASSES * len(examples) // BATCH_ADS
    for step in range(1, steps + 1):
        batch = [examples[number] for number in random.integers(len(examples), size=BATCH_ADS)]
        gradients = _gradients(network, *map(np.concatenate, zip(*batch, strict=True)))
        for weights, gradient, momentum, energy in zip(network, gradients, momenta, energies, strict=True):
            momentum += 0.1 * (gradient - momentum)
            energy += 0.01 * (gradient**2 - energy)
            change = momentum / (1 - 0.9**step) / (np.sqrt(energy / (1 - 0.99**step)) + 1e-8)
            weights -= LEARNING_RATE * (1 - step / steps) * (change + WEIGHT_DECAY * weights * (weights.size > 1))

    # Fold the standardising into the weights, so that a round need not do it.
    hidden, linear = network.hidden * scale[:, None], network.linear * scale
    return Network(hidden, network.hidden_bias - mean @ hidden, network.output, linear, network.bias - mean @ linear)


def _gradients(network: Network, features: Floats, chosen: NDArray[np.bool_]) -> Network:
    chances, layer = network.forward(features)
    errors: NDArray[Any] = (chances - chosen) / BATCH_ADS
    output = errors @ layer
    np.multiply(layer > 0, errors[:, None], out=layer)
    hidden, hidden_bias = features.T @ layer, np.ones_like(errors) @ layer
    return Network(hidden * network.output, hidden_bias * network.output, output, errors @ features, errors.sum()[None])
