"""Running the Transformer on a scan: over all of it, in overlapping parts, and round someone who asks for a fix."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import torch
from scipy import ndimage

from roomwright import resources
from roomwright.inference.layout.network import language
from roomwright.inference.layout.network.decoding import decode
from roomwright.inference.layout.network.grid import CELL, CELLS, MAX_POINTS, REACH, Map, packed
from roomwright.inference.layout.network.language import Anchor, Part, Word
from roomwright.inference.layout.network.model import Encoded, Infiller, InfillerConfig
from roomwright.inference.layout.scan.cloud import MIN_POINTS, Cloud
from roomwright.inference.progress import Progress, part
from roomwright.inference.weights import load_network

STRIDE = 88  # cells between parts, so that a room of 8 m lies wholly in one
LEAST_VIEWS = 4
VIEWS_AT_ONCE = 4
WHOLE_SAMPLES, LOCAL_SAMPLES = 4, 8


@dataclass(frozen=True, eq=False)
class PlanMaps:
    """The network's `Map`s, as odds and as z. The corner of the first cell is the anchor's origin."""

    values: np.ndarray
    anchor: Anchor

    def at(self, which: Map, spots: np.ndarray) -> np.ndarray:
        x, y, _ = (self.anchor.points(np.column_stack([spots, np.zeros(len(spots))])) / CELL - 0.5).T
        return ndimage.map_coordinates(self.values[which], [y, x], order=1)


class ScanReader:
    def __init__(self, cloud: Cloud, angle: float, device: torch.device, progress: Progress) -> None:
        self._cloud, self.device = cloud, device
        self.model = load_network(Infiller, InfillerConfig, resources.INFILLING_WEIGHTS, device)
        square = Anchor(np.array([0, 0, cloud.floor]), angle)
        low, high = np.percentile(square.points(cloud.points[cloud.upright])[:, :2], [0.5, 99.5], axis=0)
        counts = 1 + np.ceil(np.maximum((high - low + 1) / CELL - CELLS, 0) / STRIDE).astype(int)
        size = CELLS + STRIDE * (counts - 1)
        plan = Anchor(square.place((low + high - size * CELL) / 2), angle)
        sums, weights = np.zeros((len(Map), *size[::-1]), np.float32), np.full(size[::-1], 1e-6, np.float32)
        taper = np.minimum(np.minimum(np.arange(CELLS), np.arange(CELLS)[::-1]) / 20 + 0.05, 1)
        parts = list(product(*(range(0, STRIDE * count, STRIDE) for count in counts)))
        self._views: list[tuple[Anchor, Encoded]] = []
        # A small scan is looked at from four sides, and each look has a vote.
        for turns, (left, top) in enumerate(views := parts * -(-LEAST_VIEWS // len(parts))):
            progress(turns / len(views), "Looking at the scan")
            anchor = Anchor(plan.place(np.array([left, top]) * CELL + REACH), angle + turns * np.pi / 2)
            if len(cloud.around(anchor.origin[:2], 0.8 * REACH)) > MIN_POINTS / 5:
                self._views.append((anchor, encoded := self._encode(anchor)))
                raw, window = encoded.maps[0].cpu(), np.s_[..., top : top + CELLS, left : left + CELLS]
                maps = torch.cat([raw[: Map.SILL].sigmoid(), raw[Map.SILL :] + 1 + cloud.floor]).numpy()
                sums[window] += np.rot90(maps, -turns, (1, 2)) * taper * taper[:, None]
                weights[window] += taper * taper[:, None]
        self.maps = PlanMaps(sums / weights, plan)

    @torch.no_grad()
    def _encode(self, anchor: Anchor) -> Encoded:
        cloud = self._cloud
        near = cloud.around(anchor.origin[:2], 2**0.5 * REACH)
        near = near[:: len(near) // (4 * MAX_POINTS) + 1]
        rows = packed(anchor.points(cloud.points[near]), cloud.weights[near], anchor.points(cloud.walk))
        return self.model.encode(torch.from_numpy(rows)[None].to(self.device))

    def whole_layouts(self, progress: Progress) -> list[np.ndarray]:
        """Sequences of tokens in the scan's frame, each with the rooms of one part."""
        start, found = language.placed(language.token(Word.START_ALL)[None], Part.TARGET), list[np.ndarray]()
        for first in range(0, len(self._views), VIEWS_AT_ONCE):
            anchors, encoded = zip(*self._views[first : first + VIEWS_AT_ONCE], strict=True)
            report = part(progress, first / len(self._views), first / len(self._views))
            drawn = decode(self.model, Encoded.stacked(encoded), start, WHOLE_SAMPLES, report)
            found += (anchors[index // WHOLE_SAMPLES].restored(tokens) for index, tokens in enumerate(drawn))
        return found

    def infillings(self, context: np.ndarray, start: np.ndarray, anchor: Anchor) -> list[np.ndarray]:
        """All tokens, those that are given too, are in the scan's frame."""
        start = anchor.tokens(start[None])[0] * [1, 1, 1, 1, 1, 0, 0]
        ordering, rng = self.model.config.local_ordering, np.random.default_rng(0)
        prompt = language.prompt(anchor.tokens(context), start, ordering, rng)
        return list(map(anchor.restored, decode(self.model, self._encode(anchor), prompt, LOCAL_SAMPLES)))
