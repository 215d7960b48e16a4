"""Seeded draws that return plain Python values."""

import math
import random
from collections.abc import Mapping


class Dice(random.Random):
    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def weighted[T](self, weights: Mapping[T, float]) -> T:
        return self.choices(list(weights), list(weights.values()))[0]

    def spread(self, low: float, high: float) -> float:
        """Uniform on a logarithmic scale."""
        return math.exp(self.uniform(math.log(low), math.log(high)))

    def around(self, reach: float) -> float:
        return self.uniform(-reach, reach)

    def new_seed(self) -> int:
        return self.getrandbits(32)
