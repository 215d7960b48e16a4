"""The annotator's actions: estimating a layout, and pointing at its parts to select, fix, add or delete."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QTimer

from roomwright.app.context import Context
from roomwright.app.worker import Job
from roomwright.inference.corrections import Add, Correction, Delete, Infill, Options
from roomwright.inference.progress import Progress
from roomwright.scene import Layout, Panorama, Pose, Scan
from roomwright.scene.layout import Kind
from roomwright.scene.rooms import camera_room, facing_walls
from roomwright.scene.sight import pick, pick_in_plan
from roomwright.scene.storeys import storey_at
from roomwright.widgets import style
from roomwright.widgets.tools import Aim, Tool

ADDED_BY: dict[Tool, Kind] = {Tool.ADD_DOOR: "door", Tool.ADD_WINDOW: "window", Tool.ADD_WALL: "wall"}
EYE_HEIGHT = 1.6
REPLACED_MILLISECONDS = 1500
LEAST_SLOPE = 0.05  # nearer the horizon, a pixel is metres of depth


def aimed_at(layout: Layout, aim: Aim) -> tuple[int, np.ndarray] | None:
    """The entity under the pointer, and the point on it."""
    if not aim.in_plan:
        return pick(layout, aim.origin, aim.ray)
    found = pick_in_plan(storey_at(layout, aim.origin[2]), aim.origin, aim.slack)
    return None if found is None else (found, aim.origin)


@dataclass
class _Cycle:
    """The answers to the last fix, which further clicks on its result step through."""

    title: str
    before: Layout
    clicked: frozenset[int]
    layouts: tuple[Layout, ...]
    shown: int = 0
    undo_index: int | None = None

    @property
    def made(self) -> frozenset[int]:
        return frozenset(e.id for e in self.layouts[self.shown] if e.id in self.clicked or e.id not in self.before)


class Fixing:
    def __init__(self, context: Context) -> None:
        self._context, self._document = context, context.document
        self._fading = QTimer(context.views, singleShot=True, interval=REPLACED_MILLISECONDS)
        self._fading.timeout.connect(lambda: context.views.mark(style.REPLACED))
        self._cycle: _Cycle | None = None

    def estimate(self, show_device: Callable[[str], None]) -> None:
        document, device = self._document, self._context.device

        def compute(scene: Panorama | Scan, old: Layout, progress: Progress) -> tuple[Layout, str]:
            from roomwright.inference import estimate_layout
            from roomwright.inference.devices import choose_device

            measured = isinstance(scene, Panorama) and old.walls and not old.scale_is_estimated
            height = -camera_room(old).floor if measured else None
            layout = estimate_layout(scene, camera_height=height, device=device, progress=progress)
            return layout, choose_device(device).type

        def apply(result: tuple[Layout, str]) -> None:
            layout, used = result
            show_device(used.upper())
            if document.layout.walls or (document.history.count() and document.state.by_hand):
                document.edit("Estimate Layout", by_user=False, layout=replace(layout, names=document.layout.names))
            else:
                document.start_from(layout)

        self._context.worker.submit(
            Job("Estimating the layout", compute, apply, lambda: (document.scene, document.layout))
        )

    def point(self, aim: Aim | None) -> None:
        hit = aim and aimed_at(self._document.layout, aim)
        self._document.highlight(self._document.selection, hit[0] if hit else None)

    def click(self, tool: Tool, aim: Aim) -> None:
        document = self._document
        hit = aimed_at(document.layout, aim)
        if tool is Tool.ADD_WALL:
            self._add_wall(aim)
        elif hit is None:
            document.highlight(document.selection if aim.extends else frozenset(), None)
        elif tool in ADDED_BY:
            self._add_opening(ADDED_BY[tool], *hit)
        elif aim.extends or tool is not Tool.FIX:
            document.highlight(document.selection ^ {hit[0]} if aim.extends else frozenset([hit[0]]), hit[0])
        elif self._cycle and self._cycle.layouts[self._cycle.shown] is document.layout and hit[0] in self._cycle.made:
            self._show_next(self._cycle)
        else:
            self._correct(f"Fix {document.layout[hit[0]].kind.title()}", Infill((hit[0],)), aim.pose)

    def hinted(self, start: Aim, now: Aim) -> tuple[int, np.ndarray] | None:
        """The wall that a drag began on, and the spot in plan that it points to, at the height where it was gripped."""
        hit = aimed_at(self._document.layout, start)
        if hit is None or self._document.layout[hit[0]].kind != "wall":
            return None
        if now.in_plan:
            return hit[0], now.origin[:2]
        rise = hit[1][2] - now.origin[2]
        is_steep = rise * now.ray[2] > 0 and abs(now.ray[2]) > LEAST_SLOPE
        return (hit[0], (now.origin + now.ray * rise / now.ray[2])[:2]) if is_steep else None

    def hint(self, wall_id: int, spot: np.ndarray) -> None:
        self._correct("Fix Wall", Infill((wall_id,), near=(float(spot[0]), float(spot[1]))))

    def fix_selection(self) -> None:
        self._correct("Fix Selection", Infill(tuple(sorted(self._document.selection))))

    def delete(self) -> None:
        """What the pointer is over goes if nothing is selected."""
        document = self._document
        if ids := tuple(sorted(document.selection)) or (() if document.hover is None else (document.hover,)):
            self._correct("Delete", Delete(ids))

    def _add_opening(self, kind: Kind, entity_id: int, spot: np.ndarray) -> None:
        entity = self._document.layout[entity_id]
        wall = facing_walls(self._document.layout)[getattr(entity, "wall0", entity_id)]
        foot = wall.at(float(wall.local(spot)[0]))
        self._correct(
            f"Add {kind.title()}",
            Add(kind),
            Pose.facing(np.append(foot + 0.1 * wall.normal, wall.floor + EYE_HEIGHT), foot),
        )

    def _add_wall(self, aim: Aim) -> None:
        if not (walls := storey_at(self._document.layout, aim.origin[2]).walls):
            return
        reach = (walls[0].floor - aim.origin[2]) / aim.ray[2] if aim.ray[2] < -0.02 else 2.0
        spot = aim.origin + reach * aim.ray
        back = np.array([0.0, 1.0]) if aim.in_plan else aim.ray[:2] / max(float(np.linalg.norm(aim.ray[:2])), 1e-9)
        self._correct(
            "Add Wall", Add("wall"), Pose.facing(np.append(spot[:2] - back, walls[0].floor + EYE_HEIGHT), spot)
        )

    def _correct(self, title: str, correction: Correction, pose: Pose | None = None) -> None:
        document, device = self._document, self._context.device
        clicked = frozenset(getattr(correction, "ids", ()))

        def compute(scene: Panorama | Scan, layout: Layout, progress: Progress) -> Options:
            from roomwright.inference import fix_options

            if not all(entity_id in layout for entity_id in clicked):
                return Options((layout,), "An earlier fix has replaced what was clicked.")
            return fix_options(scene, layout, correction, pose=pose, device=device, progress=progress)

        def apply(options: Options) -> None:
            before, best = document.layout, options.layouts[0]
            unchanged = best == before
            layouts = (before, *options.layouts[1:]) if unchanged else (*options.layouts, before)
            self._cycle = cycle = _Cycle(title, before, clicked, layouts)
            if not unchanged:
                self._show(cycle)
            document.highlight(frozenset(), document.hover)
            outcome = options.note or ("Nothing fits better than what is there." if unchanged else f"{title}: done.")
            more = len(options.layouts) > 1 and " Click it again with the Fix tool for alternatives."
            self._context.notify(outcome + (more or ""))

        self._context.worker.submit(Job(title, compute, apply, lambda: (document.scene, document.layout)))

    def _show_next(self, cycle: _Cycle) -> None:
        if len(cycle.layouts) == 1:
            self._context.notify("There is no alternative.")
            return
        cycle.shown = (cycle.shown + 1) % len(cycle.layouts)
        self._show(cycle)
        as_before = cycle.layouts[cycle.shown] is cycle.before
        self._context.notify(f"Alternative {cycle.shown + 1} of {len(cycle.layouts)}{': as it was' * as_before}.")

    def _show(self, cycle: _Cycle) -> None:
        history = self._document.history
        amends = cycle.undo_index == history.index() and history.undoText() == cycle.title
        replaced = self._document.layout
        self._document.edit(cycle.title, amends, layout=cycle.layouts[cycle.shown])
        self._context.views.mark(
            style.REPLACED, list(map(replaced.corners, replaced.changed_from(self._document.layout)))
        )
        self._fading.start()
        cycle.undo_index = history.index()
