"""The panorama head's examples and losses. The backbone is frozen, so its features are computed once and cached."""

from dataclasses import dataclass
from functools import lru_cache
from hashlib import sha1
from pathlib import Path

import cv2
import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional as F

from roomwright.inference.backbone import load_backbone
from roomwright.inference.panorama import network as head
from roomwright.inference.weights import read_weights
from roomwright.scene import RoomwrightError, sphere
from roomwright.scene.formats.atomic import replacing
from roomwright.training.generate import FIRST_UNSEEN_SEED
from roomwright.training.panorama import sources
from roomwright.training.panorama.augment import photographed, stretched
from roomwright.training.panorama.targets import layout_targets
from roomwright.training.panorama.teaching import model_labelled
from roomwright.training.settings import Settings
from roomwright.training.trainer import Batch

COLUMN_AXES = {"features": 1, "image": 1, "surfaces": 1, "rows": 1, "corners": 0, "openings": 2, "trust": 0}
MAX_VARIANTS = 100
CLASS_COLOURS = np.array([
    (200, 200, 200), (150, 100, 50), (250, 250, 210), (230, 159, 0), (86, 180, 233), (213, 60, 120), (0, 158, 115)
])  # fmt: skip


@dataclass(frozen=True)
class PanoramaSettings(Settings):
    """Each of `rooms` renders is seen as `variants` differently stretched and exposed photographs."""

    steps: int = 4500
    rooms: int = 2000
    variants: int = 2
    photograph_variants: int = 24
    validation_rooms: int = 100
    width: int = 96
    feature_dropout: float = 0.15


@dataclass(frozen=True)
class Folders:
    """`start` is weights to go on from, which also label the `photographs`."""

    cache: Path
    textures: Path | None = None
    photographs: Path | None = None
    structured3d: Path | None = None
    start: Path | None = None


class PanoramaTask:
    """Example numbers are picture * MAX_VARIANTS + variant. Pictures from files count down from -1."""

    def __init__(self, settings: PanoramaSettings, folders: Folders) -> None:
        if folders.photographs and not folders.start:
            raise RoomwrightError("Photographs have no labels, so --start must name weights that can label them.")
        if max(settings.variants, settings.photograph_variants) > MAX_VARIANTS:
            raise RoomwrightError(f"A picture has at most {MAX_VARIANTS} variants.")
        self._settings, self._folders, self._start = settings, folders, dict[str, Tensor]()
        self.config = head.HeadConfig(width=settings.width)
        if folders.start:
            config, self._start = read_weights(folders.start)
            self.config = head.HeadConfig(**config)
        self._photographs = sources.photographs_in(folders.photographs) if folders.photographs else []
        self._files = self._photographs + (
            sources.structured3d_views(folders.structured3d) if folders.structured3d else []
        )
        self._read = lru_cache(maxsize=1)(self._labelled)
        renders = [s * MAX_VARIANTS + v for v in range(settings.variants) for s in range(settings.rooms)]
        counts = [settings.photograph_variants if path in self._photographs else 1 for path in self._files]
        self.training = renders + [
            ~index * MAX_VARIANTS + v for index, count in enumerate(counts) for v in range(count)
        ]
        self.validation = [(FIRST_UNSEEN_SEED + s) * MAX_VARIANTS for s in range(settings.validation_rooms)]

    def network(self) -> nn.Module:
        network = head.PanoramaHead(self.config)
        if self._start:
            network.load_state_dict(self._start)
        return network

    def _path(self, number: int) -> Path:
        picture, variant = divmod(number, MAX_VARIANTS)
        if picture >= 0:
            return self._folders.cache / "features" / f"{number}.safetensors"
        # Named by what it is made from, so that a cache never answers for another photograph or another teacher.
        inputs = [
            (path.resolve(), path.stat().st_mtime) for path in (self._files[~picture], self._folders.start) if path
        ]
        return self._folders.cache / "features" / f"{sha1(repr(inputs).encode()).hexdigest()}_{variant}.safetensors"

    def _labelled(self, picture: int, device: torch.device) -> sources.Labelled:
        if picture >= 0:
            return sources.rendered_room(self._folders.cache, picture, self._folders.textures)
        if ~picture < len(self._photographs) and self._folders.start:
            return model_labelled(sources.load_photograph(self._files[~picture]), self._folders.start, device)
        return sources.structured3d_room(self._files[~picture])

    def prepare(self, number: int, device: torch.device) -> None:
        if self._path(number).exists():
            return
        rng = np.random.default_rng(abs(number))
        room = stretched(self._read(number // MAX_VARIANTS, device), rng)
        image, surfaces, layout = photographed(room.image, rng), room.surfaces, room.layout
        pixels = head.as_tensor(torch.from_numpy(sphere.resized(image, head.INPUT_WIDTH))[None].to(device))
        with torch.autocast(device.type, torch.bfloat16, enabled=self._settings.precision == "bf16"):
            features = load_backbone(device)(pixels)[0]
        size = head.OUTPUT_WIDTH, head.OUTPUT_WIDTH // 2
        arrays = layout_targets(layout) | {
            "image": sphere.resized(image, head.DETAIL_WIDTH),
            "surfaces": cv2.resize(surfaces, size, interpolation=cv2.INTER_NEAREST_EXACT),
        }
        if not room.exact:
            arrays |= {"trust": cv2.resize(room.trust[None], (size[0], 1))[0], "exact": np.zeros((), np.float32)}
        tensors = {name: torch.from_numpy(array) for name, array in arrays.items()}
        self._path(number).parent.mkdir(parents=True, exist_ok=True)
        with replacing(self._path(number)) as scratch:
            save_file(tensors | {"features": features.permute(1, 2, 0).bfloat16().contiguous()}, scratch)

    def example(self, number: int, rng: np.random.Generator | None) -> Batch:
        example = {"trust": torch.ones(head.OUTPUT_WIDTH), "exact": torch.ones(())} | load_file(self._path(number))
        if rng is None:
            return example
        tokens = example["features"].shape[1]
        columns = torch.arange(tokens).roll(int(rng.integers(tokens)))
        mirrored = rng.random() < 0.5
        for name, axis in COLUMN_AXES.items():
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
        trust, exact = batch["trust"], batch["exact"]
        chance = F.binary_cross_entropy_with_logits
        return {
            "boundaries": -(((1 - apart).clamp(min=0) * log_odds).sum(dim=2) * trust[:, None]).mean(),
            "rows off": 0.5 * ((apart * log_odds.exp()).sum(dim=2) * trust[:, None]).mean(),
            "corners": 2 * chance(predicted.corners, batch["corners"], trust),
            "surfaces": F.cross_entropy(predicted.surfaces, batch["surfaces"].long(), ignore_index=sources.UNKNOWN),
            "openings": 6 * chance(predicted.openings, batch["openings"].float(), exact[:, None, None, None]),
            "camera height": ((predicted.camera_height / batch["camera_height"]).log().abs() * exact).mean(),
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
