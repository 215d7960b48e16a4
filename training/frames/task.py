"""The frame head's examples, which are views into panoramas, and its losses. The backbone is frozen."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial.transform import Rotation
from torch import Tensor, nn
from torch.nn import functional as F

from roomwright import resources
from roomwright.inference.backbone import load_backbone
from roomwright.inference.frames.network import INPUT_SIDE, OUTPUT_SIDE, FrameConfig, FrameHead, Segments
from roomwright.inference.panorama.network import OUTPUT_WIDTH, as_tensor
from roomwright.scene import sphere
from roomwright.scene.film import pinhole_rays
from roomwright.training.augment import as_frame
from roomwright.training.panorama.targets import layout_targets
from roomwright.training.panorama.task import CLASS_COLOURS
from roomwright.training.pictures import PictureTask
from roomwright.training.pictures.labelled import UNKNOWN, Labelled
from roomwright.training.settings import Folders, PictureSettings
from roomwright.training.task import Batch, as_batch, started


@dataclass(frozen=True)
class FrameSettings(PictureSettings, FrameConfig):
    steps: int = 5000
    batch_size: int = 32
    feature_dropout: float = 0.15


class FrameTask(PictureTask):
    def __init__(self, settings: FrameSettings, folders: Folders) -> None:
        super().__init__(settings, folders, resources.PANORAMA_WEIGHTS)
        self._settings, self._start = settings, folders.start
        self.config = FrameConfig(settings.width, settings.fine_width)

    def network(self) -> nn.Module:
        return started(FrameHead(self.config), self._start)

    def example(self, number: int, rng: np.random.Generator) -> Batch:
        room = Labelled.read(self.folder(number))
        targets, field = layout_targets(room.layout), np.radians(rng.uniform(75, 115))
        roll, pitch, yaw = rng.normal(0, 6), rng.normal(-8, 16), rng.uniform(0, 360)
        turn = Rotation.from_euler("yxz", [roll, pitch, yaw], degrees=True).as_matrix() * (rng.choice([-1, 1]), 1, 1)
        rays, few = (pinhole_rays(side, field) @ turn.T.astype(np.float32) for side in (INPUT_SIDE, OUTPUT_SIDE))
        rows = np.arange(OUTPUT_WIDTH // 2)[:, None]
        corners = targets["corners"] * ((targets["rows"][0] < rows) & (rows < targets["rows"][1]))
        maps = sphere.look_at(np.dstack([*targets["openings"], corners]), few).transpose(2, 0, 1)
        return as_batch(
            image=as_frame(sphere.look_at(room.image, rays), rng),
            surfaces=sphere.look_at(room.surfaces, few, cv2.INTER_NEAREST),
            openings=maps[:2],
            corners=maps[2],
            exact=np.array(room.trust is None, np.float32),
        )

    def _predict(self, network: nn.Module, batch: Batch) -> Segments:
        image = as_tensor(batch["image"])
        features = load_backbone(image.device)(image).float()
        return Segments(*network(F.dropout2d(features, self._settings.feature_dropout, network.training), image))

    def losses(self, network: nn.Module, batch: Batch) -> dict[str, Tensor]:
        predicted, exact = self._predict(network, batch), batch["exact"][:, None, None]
        chance = F.binary_cross_entropy_with_logits
        return {
            "surfaces": F.cross_entropy(predicted.surfaces, batch["surfaces"].long(), ignore_index=UNKNOWN),
            "openings": 4 * chance(predicted.openings, batch["openings"], exact[:, None]),
            "corners": 4 * chance(predicted.corners, batch["corners"], exact),
        }

    def picture(self, network: nn.Module, batch: Batch) -> np.ndarray:
        predicted = self._predict(network, batch)
        lines = predicted.corners[:6, ..., None].sigmoid().cpu().numpy()
        classes = CLASS_COLOURS[predicted.surfaces[:6].argmax(dim=1).cpu().numpy()] * (1 - lines)
        enlarged = [cv2.resize(tile, (INPUT_SIDE, INPUT_SIDE)) for tile in classes.astype(np.uint8)]
        return np.vstack([np.hstack(list(batch["image"][:6].cpu().numpy())), np.hstack(enlarged)])
