"""What the network should say of a panorama whose layout is known."""

import numpy as np

from roomwright.inference.panorama.network import OUTPUT_WIDTH
from roomwright.scene import Layout, sphere
from roomwright.scene.sight import nearest_walls


def layout_targets(layout: Layout) -> dict[str, np.ndarray]:
    """`rows` (2, columns) of the two boundaries, `corners` (columns,), and `openings` (2, rows, columns)."""
    height, rays = OUTPUT_WIDTH // 2, sphere.headings(OUTPUT_WIDTH)
    seen, distances = nearest_walls(layout.walls, rays)
    levels = np.array([[layout.walls[0].top], [layout.walls[0].floor]])
    heights = np.tan(sphere.latitude(np.arange(height), height))[:, None] * distances
    openings = np.zeros((2, height, OUTPUT_WIDTH), np.uint8)
    for opening in layout.openings:
        wall = layout.wall(opening.wall0)
        along, (start, end) = wall.local(rays * distances[:, None])[0], opening.span(wall)
        columns = (seen == layout.walls.index(wall)) & (start < along) & (along < end)
        openings[int(opening.kind == "window")] |= columns & (opening.sill < heights) & (heights < opening.head)
    return {
        "rows": sphere.row_of(np.arctan2(levels, distances), height).astype(np.float32),
        "corners": _corners(layout),
        "openings": openings,
        "camera_height": np.array(-levels[1, 0], np.float32),
    }


def _corners(layout: Layout, finer: int = 8) -> np.ndarray:
    """A bump wherever the wall in view changes."""
    seen, _ = nearest_walls(layout.walls, sphere.headings(OUTPUT_WIDTH * finer))
    changes = np.flatnonzero(seen != np.roll(seen, 1)) / finer - 0.5
    apart = (np.arange(OUTPUT_WIDTH)[:, None] - changes + OUTPUT_WIDTH / 2) % OUTPUT_WIDTH - OUTPUT_WIDTH / 2
    return np.exp(-0.5 * apart**2).max(axis=1).astype(np.float32)
