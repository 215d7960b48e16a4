"""What the layout tells the generator: its planes, its lines, and plain guesses at what a hole hides."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from roomwright.inference.removal.logarithms import BLACK_LEVEL
from roomwright.scene import sphere
from roomwright.scene.planes import RoomPlanes

PLANES = 12  # floor, ceiling, and ids that the walls take in turn
FAR = 1e4
GUESSES = 5
SHADOW_CELLS = 5  # how far round a hole is taken to be in its shadow, in cells of four pixels
SHADOW_REACHES = (2, 5)


class View(NamedTuple):
    """A window of a panorama, whose sides are multiples of 8. It may run on across the seam."""

    image: Tensor  # (n, rows, columns, 3) bytes
    hole: Tensor  # (n, rows, columns) booleans
    latitudes: Tensor  # (n, rows)
    boundaries: Tensor  # (n, 2, columns): the latitudes of the floor's and the ceiling's
    walls: Tensor  # (n, columns): the plane of the wall in view


def as_logarithms(image: Tensor) -> Tensor:
    """(n, rows, columns, 3) bytes become (n, 3, rows, columns) logarithms."""
    return (image.permute(0, 3, 1, 2) / 255 + BLACK_LEVEL).log()


def layout_guides(planes: RoomPlanes, rows: np.ndarray, columns: np.ndarray) -> dict[str, np.ndarray]:
    """The fields of a `View` that the layout gives."""
    height, columns = planes.width // 2, columns % planes.width
    return {
        "latitudes": sphere.latitude(rows, height).astype(np.float32),
        "boundaries": sphere.latitude(planes.boundaries[:, columns], height).astype(np.float32),
        "walls": 2 + planes.wall_seen[columns] % (PLANES - 2),
    }


def plane_ids(view: View) -> Tensor:
    latitudes, (floor, ceiling) = view.latitudes[:, :, None], view.boundaries[:, :, None].unbind(1)
    return torch.where(latitudes < floor, 0, torch.where(latitudes > ceiling, 1, view.walls[:, None]))


def one_hot(ids: Tensor, count: int) -> Tensor:
    """(n, count, rows, columns)"""
    return (ids[..., None] == torch.arange(count, device=ids.device)).permute(0, 3, 1, 2).float()


def boundary_lines(view: View, ids: Tensor) -> Tensor:
    """(n, 3, rows, columns): the lines of floor and ceiling, to a fraction of a pixel, and those of the corners."""
    pitch = (view.latitudes[:, 0] - view.latitudes[:, 1])[:, None, None, None]
    level = (1 - (view.latitudes[:, None, :, None] - view.boundaries[:, :, None]).abs() / (1.5 * pitch)).clamp(min=0)
    upright = (view.walls != view.walls.roll(1, 1))[:, None] & (ids > 1)
    return torch.cat([level, upright[:, None]], dim=1)


def guesses(view: View, colours: Tensor, known: Tensor, ids: Tensor, with_layout: bool) -> tuple[Tensor, Tensor]:
    """(n, GUESSES, 3, rows, columns) fills, and (n, 5, rows, columns) of doubt in them.

    They carry colour in from all round, from the same plane, from that plane beyond the hole's shadow, up and down,
    and along the walls at one height.
    """
    known_colours = torch.cat([colours * known, known], dim=1)
    cells, side = F.avg_pool2d(known_colours, 4), 2 * SHADOW_CELLS + 1
    anywhere, nearness = _spread(cells), F.avg_pool2d(1 - cells[:, 3:], side, 1, SHADOW_CELLS)
    upright = _bridged(known_colours.mT).mT
    level = _along_walls(view, known_colours) if with_layout else _bridged(known_colours)
    on_planes = [_within_planes(sums, ids, anywhere) for sums in (cells, _clear_of_hole(cells, nearness))]
    fills = [_enlarged(anywhere), *on_planes, upright[:, :3], level[:, :3]]
    return torch.stack(fills, dim=1), torch.cat([upright[:, 3:], level[:, 3:], _enlarged(nearness.sqrt())], dim=1)


def darkness(grey: Tensor, known: Tensor, ids: Tensor) -> tuple[Tensor, Tensor]:
    """For each of SHADOW_REACHES: how much darker a pixel is than its plane beyond it, and how much hole is within."""
    cells = F.avg_pool2d(torch.cat([grey * known, known], dim=1), 4)
    anywhere, found = _spread(cells), []
    for reach in SHADOW_REACHES:
        wrapped = F.pad(1 - cells[:, 1:], (reach, reach, 0, 0), "circular")
        nearness = F.avg_pool2d(wrapped, 2 * reach + 1, 1, (reach, 0))
        clear = _within_planes(_clear_of_hole(cells, nearness), ids, anywhere)
        found.append(torch.cat([(clear - grey).clamp(-1, 1.5) * known, _enlarged(nearness.sqrt())], dim=1))
    darker, near = torch.stack(found, dim=2).unbind(1)
    return darker, near


def _clear_of_hole(cells: Tensor, nearness: Tensor) -> Tensor:
    """Those that may lie in its shadow count only where there are no others."""
    return cells * (1.002 - 12 * nearness).clamp(min=0.002)


def _enlarged(cells: Tensor) -> Tensor:
    return F.interpolate(cells, scale_factor=4, mode="bilinear")


def _spread(sums: Tensor) -> Tensor:
    """Push and pull. The last channel holds the weights of the others."""
    weights = sums[:, -1:]
    means = sums[:, :-1] / weights.clamp(min=1e-9)
    if max(sums.shape[-2:]) == 1:
        return means
    coarse = F.interpolate(_spread(F.avg_pool2d(sums, 3, 2, 1)), sums.shape[-2:], mode="bilinear")
    return torch.lerp(coarse, means, (2.5 * weights).clamp(max=1))


def _within_planes(cells: Tensor, ids: Tensor, otherwise: Tensor) -> Tensor:
    # Neighbouring walls differ in this, and those that agree are far enough apart.
    groups = torch.where(ids < 2, ids, 2 + ids % 3)
    sums = (F.avg_pool2d(one_hot(groups, 5), 4) == 1)[:, :, None] * cells[:, None]
    sums += 1e-6 * torch.cat([otherwise, torch.ones_like(otherwise[:, :1])], dim=1)[:, None]
    fields = _enlarged(_spread(sums.flatten(0, 1))).unflatten(0, (len(ids), -1))
    return fields.gather(1, groups[:, None, None].expand(-1, 1, otherwise.shape[1], -1, -1))[:, 0]


def _bridged(known_colours: Tensor) -> Tensor:
    """Each row's gaps, bridged between their two ends; then how much those disagree, and how far the nearer is."""
    known, count = known_colours[:, 3:] > 0.9, known_colours.shape[-1]
    smooth = F.avg_pool2d(known_colours, (1, 7), 1, (0, 3))
    means, places = smooth[:, :3] / smooth[:, 3:].clamp(min=1e-3), torch.arange(count, device=known.device)
    left = torch.where(known, places, -int(FAR)).cummax(-1).values
    right = torch.where(known, places, int(FAR)).flip(-1).cummin(-1).values.flip(-1)
    first, second = (means.gather(-1, end.clamp(0, count - 1).expand_as(means)) for end in (left, right))
    share, gap = (places - left) / (right - left).clamp(min=1), torch.minimum(places - left, right - places)
    apart = (first - second).abs().mean(dim=1, keepdim=True)
    return torch.cat([torch.lerp(first, second, share), apart, gap.log1p() / 4], dim=1)


def _along_walls(view: View, known_colours: Tensor) -> Tensor:
    """Columns are stretched until the room is a cylinder, where skirting boards and dados run along rows."""
    slopes, rows = view.boundaries[:, :1].tan(), view.latitudes[:, :, None]
    ratios = (slopes / slopes.median(dim=2, keepdim=True).values).clamp(0.1, 10)
    across = ((torch.arange(ratios.shape[2], device=rows.device) + 0.5) * 2 / ratios.shape[2] - 1).expand_as(view.hole)

    def stretched(image: Tensor, factors: Tensor) -> Tensor:
        down = 2 * ((rows.tan() * factors).atan() - rows[:, :1]) / (rows[:, -1:] - rows[:, :1]) - 1
        grid = torch.stack([across, down * (1 - 1 / rows.shape[1])], dim=-1)
        return F.grid_sample(image, grid, padding_mode="border", align_corners=False)

    return stretched(_bridged(stretched(known_colours, ratios)), 1 / ratios)
