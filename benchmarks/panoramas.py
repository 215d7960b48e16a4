"""Accuracy of layouts, furniture masks and fixes on renders of unseen rooms."""

from collections import defaultdict

import numpy as np
from PIL import Image

from roomwright.inference import estimate_layout, fix
from roomwright.inference.panorama.reading import read_panorama
from roomwright.inference.progress import silent
from roomwright.scene import load, sphere
from roomwright.scene.layout import KINDS
from roomwright.scene.metrics import average_f1, volume_iou
from roomwright.scene.sight import Surface
from seeds import rendered_rooms
from spoiling import recovered, spoiled


def main() -> None:
    scores, height_errors, overlaps = defaultdict(list), [], []
    for seed, folder in rendered_rooms(__doc__, 40):
        panorama, truth = load(folder / "furnished.png"), load(folder / "layout.txt")
        height = -truth.walls[0].floor
        found = estimate_layout(panorama, camera_height=height)
        scores["3D IoU, %"].append(100 * volume_iou(found, truth))
        for kind in KINDS:
            scores[f"{kind} AvgF1"].append(average_f1(found, truth, kind))
        height_errors.append(abs(-estimate_layout(panorama).walls[0].floor - height))
        # The network's own class: the mask for removal adds a margin on purpose.
        odds = sphere.resized(read_panorama(panorama, None, silent).surfaces, panorama.width)
        ours = odds.argmax(axis=2) == Surface.FURNITURE
        true = np.asarray(Image.open(folder / "classes.png")) == Surface.FURNITURE
        overlaps.append(((ours & true).sum(), (ours | true).sum()))
        for name, wrong, correction, pose, targets in spoiled(truth, np.random.default_rng(seed)):
            fixed = fix(panorama, wrong, correction, pose=pose)
            scores[f"one click, {name} recovered"].append(recovered(fixed, truth, targets))
    for name, values in scores.items():
        print(f"{name}: {np.nanmean(values):.1f}")
    print(f"furniture IoU: {np.divide(*np.sum(overlaps, axis=0)):.2f}")
    print(
        f"error in camera height: {np.median(height_errors):.2f} m at the median, {max(height_errors):.2f} m at worst"
    )


if __name__ == "__main__":
    main()
