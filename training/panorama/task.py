"""The panorama head's examples and losses. The backbone is frozen, so its features are computed once and cached."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from PIL import Image
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional as F

from roomwright.inference.backbone import load_backbone
from roomwright.inference.panorama import network as head
from roomwright.scene import sphere
from roomwright.scene.formats import scenescript
from roomwright.scene.formats.atomic import replacing
from roomwright.training.generate import FIRST_UNSEEN_SEED, generate_panorama
from roomwright.training.panorama.augment import photographed, stretched
from roomwright.training.panorama.targets import layout_targets
from roomwright.training.settings import Settings
from roomwright.training.trainer import Batch

RENDER_WIDTH, RENDER_SAMPLES = 768, 8
MAX_VARIANTS = 100
CLASS_COLOURS = np.array([
    (200, 200, 200), (150, 100, 50), (250, 250, 210), (230, 159, 0), (86, 180, 233), (213, 60, 120), (0, 158, 115)
])  # fmt: skip


@dataclass(frozen=True)
class PanoramaSettings(Settings):
    """Each of `rooms` renders is seen as `variants` differently stretched and exposed photographs."""

    steps: int = 7000
    rooms: int = 2000
    variants: int = 2
    validation_rooms: int = 100
    width: int = 96
    feature_dropout: float = 0.15


class PanoramaTask:
    def __init__(self, settings: PanoramaSettings, cache: Path, textures: Path | None) -> None:
        self.config = head.HeadConfig(width=settings.width)
        self.training = [s * MAX_VARIANTS + v for v in range(settings.variants) for s in range(settings.rooms)]
        self.validation = [(FIRST_UNSEEN_SEED + s) * MAX_VARIANTS for s in range(settings.validation_rooms)]
        self._settings, self._cache, self._textures = settings, cache, textures

    def network(self) -> nn.Module:
        return head.PanoramaHead(self.config)

    def _path(self, number: int) -> Path:
        return self._cache / "features" / f"{number}.safetensors"

    def prepare(self, number: int, device: torch.device) -> None:
        if self._path(number).exists():
            return
        seed, rng = number // MAX_VARIANTS, np.random.default_rng(number)
        folder = generate_panorama(self._cache / "panoramas", seed, self._textures, RENDER_WIDTH, RENDER_SAMPLES, False)
        render, classes = (np.asarray(Image.open(folder / f"{name}.png")) for name in ("furnished", "classes"))
        image, surfaces, layout = stretched(render, classes, scenescript.read(folder / "layout.txt"), rng)
        image = photographed(image, rng)
        pixels = head.as_tensor(torch.from_numpy(sphere.resized(image, head.INPUT_WIDTH))[None].to(device))
        with torch.autocast(device.type, torch.bfloat16, enabled=self._settings.precision == "bf16"):
            features = load_backbone(device)(pixels)[0]
        size = head.OUTPUT_WIDTH, head.OUTPUT_WIDTH // 2
        arrays = layout_targets(layout) | {
            "image": sphere.resized(image, head.DETAIL_WIDTH),
            "surfaces": cv2.resize(surfaces, size, interpolation=cv2.INTER_NEAREST_EXACT),
        }
        tensors = {name: torch.from_numpy(array) for name, array in arrays.items()}
        self._path(number).parent.mkdir(exist_ok=True)
        with replacing(self._path(number)) as scratch:
            save_file(tensors | {"features": features.permute(1, 2, 0).bfloat16().contiguous()}, scratch)

    def example(self, number: int, rng: np.random.Generator | None) -> Batch:
        example = load_file(self._path(number))
        if rng is None:
            return example
        tokens = example["features"].shape[1]
        columns = torch.arange(tokens).roll(int(rng.integers(tokens)))
        mirrored = rng.random() < 0.5
        for name, axis in (
            ("features", 1),
            ("image", 1),
            ("surfaces", 1),
            ("rows", 1),
            ("corners", 0),
            ("openings", 2),
        ):
            per_token = example[name].shape[axis] // tokens
            order = (columns[:, None] * per_token + torch.arange(per_token)).flatten()
            example[name] = example[name].index_select(axis, order.flip(0) if mirrored else order)
        # Dropping whole channels keeps the head from leaning on a few that only renders excite.
        rate = self._settings.feature_dropout
        example["features"] *= torch.from_numpy(
            (rng.random(example["features"].shape[2]) > rate) / (1 - rate)
        ).bfloat16()
        return example

    def _predict(self, network: nn.Module, batch: Batch) -> head.Prediction:
        features = batch["features"].permute(0, 3, 1, 2)
        features = features if self._settings.precision == "bf16" else features.float()
        return head.Prediction(*network(features, head.as_tensor(batch["image"])))

    def losses(self, network: nn.Module, batch: Batch) -> dict[str, Tensor]:
        predicted = self._predict(network, batch)
        half = predicted.boundaries.shape[2]
        rows = (batch["rows"] - batch["rows"].new_tensor([[0], [half]])).clamp(0, half - 1)
        apart = (torch.arange(half, device=rows.device)[:, None] - rows[:, :, None]).abs()
        log_odds = predicted.boundaries.log_softmax(dim=2)
        return {
            "boundaries": -((1 - apart).clamp(min=0) * log_odds).sum(dim=2).mean(),
            "rows off": 0.5 * (apart * log_odds.exp()).sum(dim=2).mean(),
            "corners": 2 * F.binary_cross_entropy_with_logits(predicted.corners, batch["corners"]),
            "surfaces": F.cross_entropy(predicted.surfaces, batch["surfaces"].long()),
            "openings": 6 * F.binary_cross_entropy_with_logits(predicted.openings, batch["openings"].float()),
            "camera height": (predicted.camera_height / batch["camera_height"]).log().abs().mean(),
        }

    def picture(self, network: nn.Module, batch: Batch) -> np.ndarray:
        predicted = self._predict(network, batch)
        tiles = []
        for image, boundaries, surfaces in zip(
            batch["image"][:6], predicted.boundaries, predicted.surfaces, strict=False
        ):
            odds = sphere.resized(boundaries.softmax(dim=1).flatten(0, 1).cpu().numpy(), head.DETAIL_WIDTH)[..., None]
            classes = sphere.resized(CLASS_COLOURS[surfaces.argmax(dim=0).cpu()].astype(np.uint8), head.DETAIL_WIDTH)
            tiles.append(np.hstack([image.cpu().numpy() * (1 - odds) + odds * (255, 0, 0), classes]))
        return np.vstack(tiles).astype(np.uint8)
