"""The panorama head's examples and losses. The backbone is frozen."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional as F

from roomwright import resources
from roomwright.inference.backbone import load_backbone
from roomwright.inference.panorama import network as head
from roomwright.scene import sphere
from roomwright.scene.formats.atomic import replacing
from roomwright.training.augment import Stretch, obstructed, photographed
from roomwright.training.panorama.targets import layout_targets
from roomwright.training.pictures import PictureTask
from roomwright.training.pictures.labelled import UNKNOWN, WIDTH, Labelled
from roomwright.training.settings import Folders, PictureSettings
from roomwright.training.task import Batch, as_batch, started

OBSTRUCTED_SHARE = 0.3
CLASS_COLOURS = np.array([
    (200, 200, 200), (150, 100, 50), (250, 250, 210), (230, 159, 0), (86, 180, 233), (213, 60, 120), (0, 158, 115)
])  # fmt: skip


@dataclass(frozen=True)
class PanoramaSettings(PictureSettings):
    """With `variants`, each picture is augmented that many times only, and the backbone's features are kept."""

    steps: int = 8000
    batch_size: int = 32
    width: int = head.HeadConfig.width
    feature_dropout: float = 0.15
    variants: int = 0


def turned(example: Batch, rng: np.random.Generator) -> Batch:
    """By a whole number of the backbone's columns, which its kept features allow."""
    columns = example["features"].shape[1]
    turn, axes = int(rng.integers(columns)), {name: 1 if name in ("features", "image") else -1 for name in example}
    return {
        name: own.roll(turn * own.shape[axes[name]] // columns, axes[name]) if own.ndim else own
        for name, own in example.items()
    }


class PanoramaTask(PictureTask):
    def __init__(self, settings: PanoramaSettings, folders: Folders) -> None:
        self._settings, self._start = settings, folders.start
        super().__init__(settings, folders, folders.start or resources.PANORAMA_WEIGHTS)
        self.config = head.HeadConfig(width=settings.width)

    def network(self) -> nn.Module:
        return started(head.PanoramaHead(self.config), self._start)

    def _variants(self, number: int) -> list[Path]:
        return [self.folder(number) / f"variant_{index}.safetensors" for index in range(self._settings.variants)]

    def is_prepared(self, number: int) -> bool:
        return super().is_prepared(number) and all(path.exists() for path in self._variants(number))

    def prepare(self, number: int) -> None:
        super().prepare(number)
        for index, path in enumerate(self._variants(number)):
            if path.exists():
                continue
            example = self._augmented(number, np.random.default_rng([abs(number), index]))
            features = load_backbone(torch.device("cpu"))(head.as_tensor(example["image"][None]))[0]
            with replacing(path) as scratch:
                save_file(example | {"features": features.permute(1, 2, 0).half().contiguous()}, scratch)

    def example(self, number: int, rng: np.random.Generator) -> Batch:
        if not (variants := self._variants(number)):
            return self._augmented(number, rng)
        return turned(load_file(variants[rng.integers(len(variants))]), rng)

    def _augmented(self, number: int, rng: np.random.Generator) -> Batch:
        room = Labelled.read(self.folder(number))
        stretch = Stretch.draw(room.layout, rng)

        def seen(image: np.ndarray, width: int, interpolation: int) -> np.ndarray:
            sources = stretch.sources(np.arange(width // 2), np.arange(width), width, WIDTH)
            return sphere.sample(image, *sources, interpolation)

        trust = np.ones(WIDTH, np.float32) if room.trust is None else room.trust
        image = seen(room.image, head.INPUT_WIDTH, cv2.INTER_LINEAR)
        surfaces = seen(room.surfaces, head.SURFACES_WIDTH, cv2.INTER_NEAREST)
        if rng.random() < OBSTRUCTED_SHARE:
            image, surfaces = obstructed(image, surfaces, rng)
        return as_batch(
            **layout_targets(stretch.layout(room.layout)),
            image=photographed(image, rng),
            surfaces=surfaces,
            trust=seen(trust[None], head.OUTPUT_WIDTH, cv2.INTER_NEAREST)[0],
            exact=np.array(room.trust is None, np.float32),
        )

    def _predict(self, network: nn.Module, batch: Batch) -> head.Prediction:
        image = head.as_tensor(batch["image"])
        kept = batch.get("features")
        features = (load_backbone(image.device)(image) if kept is None else kept.permute(0, 3, 1, 2)).float()
        # Dropping whole channels keeps the head from leaning on a few that only renders excite.
        features = F.dropout2d(features, self._settings.feature_dropout, network.training)
        return head.Prediction(*network(features, image))

    def losses(self, network: nn.Module, batch: Batch) -> dict[str, Tensor]:
        predicted = self._predict(network, batch)
        half = predicted.boundaries.shape[2]
        rows = (batch["rows"] - half * torch.arange(2, device=batch["rows"].device)[:, None]).clamp(0, half - 1)
        apart = (torch.arange(half, device=rows.device)[:, None] - rows[:, :, None]).abs()
        log_odds = predicted.boundaries.log_softmax(dim=2)
        trust, exact = batch["trust"], batch["exact"]
        chance = F.binary_cross_entropy_with_logits
        return {
            "boundaries": -(((1 - apart).clamp(min=0) * log_odds).sum(dim=2) * trust[:, None]).mean(),
            "rows off": 0.5 * ((apart * log_odds.exp()).sum(dim=2) * trust[:, None]).mean(),
            "corners": 2 * chance(predicted.corners, batch["corners"], trust),
            "surfaces": F.cross_entropy(predicted.surfaces, batch["surfaces"].long(), ignore_index=UNKNOWN),
            "openings": 6 * chance(predicted.openings, batch["openings"].float(), exact[:, None, None, None]),
            "camera height": ((predicted.camera_height / batch["camera_height"]).log().abs() * exact).mean(),
        }

    def picture(self, network: nn.Module, batch: Batch) -> np.ndarray:
        predicted = self._predict(network, batch)
        tiles = []
        for image, boundaries, surfaces in zip(
            batch["image"][:6], predicted.boundaries, predicted.surfaces, strict=False
        ):
            odds = sphere.resized(boundaries.softmax(dim=1).flatten(0, 1).cpu().numpy(), head.INPUT_WIDTH)[..., None]
            classes = sphere.resized(CLASS_COLOURS[surfaces.argmax(dim=0).cpu()].astype(np.uint8), head.INPUT_WIDTH)
            tiles.append(np.hstack([image.cpu().numpy() * (1 - odds) + odds * (255, 0, 0), classes]))
        return np.vstack(tiles).astype(np.uint8)
