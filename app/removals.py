"""One thing that the user has removed from a panorama."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce

import cv2
import numpy as np

from roomwright.inference.progress import Progress, part
from roomwright.scene import Layout, Panorama, sphere
from roomwright.scene.patch import Patch
from roomwright.scene.planes import HORIZON
from roomwright.scene.rooms import camera_room
from roomwright.scene.sight import nearest_walls
from roomwright.scene.strokes import Stroke, Strokes, painted

ROUGH_WIDTH = 1024
FILLS_KEPT = 3
PAST_FILLS_BYTES = 400 * 2**20
VISIBLE_CHANGE = 3 / 255


@dataclass(frozen=True, eq=False)
class Removal:
    """A mask, painted in one or more `sittings`. Its fill follows from the layout, `variant` and `sources`.

    `light` is the share of the relighting that shows. Of the `touch_ups`, one that erases brings the original back,
    and any other paints the removal in again in full. A `locked` fill stays whatever happens to the layout.
    """

    name: str
    sittings: tuple[Strokes, ...]
    keep_shadows: bool
    variant: int = 0
    sources: Strokes = ()
    touch_ups: Strokes = ()
    light: float = 1.0
    hidden: bool = False
    locked: Patch | None = None
    _fills: dict[Hashable, Patch] = field(default_factory=dict)  # shared with copies, so that undo costs nothing
    _shown: dict[Patch, Patch] = field(default_factory=dict, init=False)

    def mask(self, width: int) -> np.ndarray:
        return reduce(np.logical_or, (painted(strokes, width) for strokes in self.sittings))

    def as_strokes(self) -> Strokes:
        """The same mask in one sitting. A later eraser would cut into earlier paint, so such a sitting is traced."""
        first, *later = self.sittings
        traced = (
            (Stroke.tracing_all_round(painted(sitting, 4 * ROUGH_WIDTH)),)
            if any(s.erases for s in sitting)
            else sitting
            for sitting in later
        )
        return first + tuple(stroke for sitting in traced for stroke in sitting)

    @cached_property
    def _columns(self) -> np.ndarray:
        return self.mask(ROUGH_WIDTH).max(axis=0)

    def touches(self, other: Removal) -> bool:
        grown = cv2.dilate(self.mask(ROUGH_WIDTH).view(np.uint8), np.ones((5, 5), np.uint8))
        return bool(grown[other.mask(ROUGH_WIDTH)].any())

    def _footing(self, layout: Layout) -> Hashable:
        """What the fill leans on."""
        if not layout.walls:
            return None
        room = camera_room(layout)
        seen, distances = nearest_walls(room.walls, rays := sphere.headings(ROUGH_WIDTH)[self._columns])
        behind = rays * np.minimum(distances, HORIZON)[:, None]
        windows = frozenset(
            (window.position, window.width, window.height)
            for window in layout.openings
            if window.kind == "window" and (np.hypot(*(behind - window.position[:2]).T) < window.width / 2).any()
        )
        walls = frozenset((room.walls[index].a, room.walls[index].b) for index in seen)
        return room.floor, room.ceiling, walls, windows, self.variant, self.sources

    def is_filled_for(self, layout: Layout) -> bool:
        return bool(not layout.walls or self.locked or self._footing(layout) in self._fills)

    def awaits_fill(self, layout: Layout) -> bool:
        return not (self.hidden or self.is_filled_for(layout))

    def fill(self, layout: Layout) -> Patch | None:
        """The fill for that layout, or until there is one, the latest or the preview. None once it is forgotten."""
        fills = self._fills.copy()  # autosave asks from a thread of its own
        return self.locked or fills.get(self._footing(layout)) or next(reversed(fills.values()), None)

    def keep_fill(self, layout: Layout | None, patch: Patch) -> None:
        """Without a layout, it is a preview."""
        self._fills.pop(None, None)
        self._fills[None if layout is None else self._footing(layout)] = patch
        if len(self._fills) > FILLS_KEPT:
            del self._fills[next(iter(self._fills))]

    def touched_up(self, fill: Patch, width: int) -> Patch:
        """A fill as the user has weakened it and painted on it."""
        if self.light == 1 and not self.touch_ups:
            return fill
        if fill not in self._shown:
            self._shown.clear()
            place = width, fill.hole.shape, (fill.region.left, fill.region.top)
            full = painted(self.touch_ups, *place)
            restored = painted([replace(stroke, erases=not stroke.erases) for stroke in self.touch_ups], *place)
            share = np.where(full, 255, round(255 * self.light) * ~restored).astype(np.uint8)
            share = cv2.blur(share, (width // 200 | 1,) * 2) * ~restored
            self._shown[fill] = replace(fill, hole=fill.hole & ~restored, share=share)
        return self._shown[fill]


def shown_patches(
    removals: tuple[Removal, ...], layout: Layout, width: int, fresh: dict[Removal, Patch] | None = None
) -> list[Patch]:
    fills = (
        (removal, (fresh or {}).get(removal) or removal.fill(layout)) for removal in removals if not removal.hidden
    )
    return [removal.touched_up(fill, width) for removal, fill in fills if fill]


def forget_old_fills(past: list[Removal], present: tuple[Removal, ...]) -> None:
    """Bounds the memory that undo holds. A fill that is wanted again is computed again. `past` runs oldest first."""
    counted, held = {id(removal._fills) for removal in present}, 0
    for removal in (removal for removal in past[::-1] if removal not in present):
        removal._shown.clear()
        if id(removal._fills) not in counted:
            counted.add(id(removal._fills))
            held += sum(2 * patch.colours.nbytes + patch.hole.nbytes for patch in removal._fills.values())
            if held > PAST_FILLS_BYTES:
                removal._fills.clear()


def relit_area(patch: Patch, width: int) -> Stroke:
    step = max(width // ROUGH_WIDTH, 1)
    sparse = np.s_[::step, ::step]
    change = cv2.absdiff(patch.colours[sparse], patch.before[sparse]).max(axis=2) / np.iinfo(patch.before.dtype).max
    change *= 1 if patch.share is None else patch.share[sparse] / 255
    area = (cv2.blur(change, (3, 3)) > VISIBLE_CHANGE) & ~patch.hole[sparse]
    return Stroke.tracing(area, width / step, (patch.region.left / step, patch.region.top / step))


def compute_fill(
    panorama: Panorama, layout: Layout, removal: Removal, device: str | None, progress: Progress, preview: bool = False
) -> Patch:
    from roomwright.inference.panorama.level import level_copy
    from roomwright.inference.removal import Recipe, removal_patch

    sources = painted(removal.sources, 2 * ROUGH_WIDTH) if removal.sources else None
    recipe = Recipe(True, "network") if preview else Recipe(removal.keep_shadows, "both", removal.variant, sources)
    return removal_patch(level_copy(panorama), layout, removal.mask(panorama.width), recipe, device, progress)


def missing_fills(
    device: str | None, panorama: Panorama, layout: Layout, removals: tuple[Removal, ...], progress: Progress
) -> dict[Removal, Patch]:
    stale = [removal for removal in removals if removal.awaits_fill(layout)]
    return {
        removal: compute_fill(
            panorama, layout, removal, device, part(progress, index / len(stale), (index + 1) / len(stale))
        )
        for index, removal in enumerate(stale)
    }
