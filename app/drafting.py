"""Editing by hand, in the plan and in the inspector."""

from collections.abc import Callable

import numpy as np

from roomwright.app.context import Context
from roomwright.app.worker import Job
from roomwright.inference.progress import Progress
from roomwright.scene import Layout, Opening, Panorama, RoomwrightError, editing
from roomwright.scene.drawing import main_angle
from roomwright.scene.layout import rotation_z
from roomwright.scene.lengths import parse_length
from roomwright.scene.rooms import Chain, camera_room, name_of, room_at, rooms, with_name
from roomwright.scene.storeys import spliced, storey_at
from roomwright.widgets import style
from roomwright.widgets.tools import Aim, Tool

USUAL_HEIGHT, SHORTEST_DRAWN = 2.5, 0.2


class Drafting:
    def __init__(self, context: Context, preview: Callable[[Layout], None]) -> None:
        """`preview` shows a layout without making it the document's."""
        self._context, self._document, self._views, self._preview = context, context.document, context.views, preview
        self._last_possible: Layout | None = None

    @property
    def chosen(self) -> int | None:
        return next(iter(self._document.selection)) if len(self._document.selection) == 1 else None

    def _edit(self, title: str, height: float, change: Callable[[Layout], Layout | None], amends: bool = False) -> None:
        """Of the storey at a height."""
        whole = self._document.layout
        try:
            if (changed := change(storey := storey_at(whole, height))) is None:
                raise RoomwrightError("Walls would cross there.")
            if isinstance(self._document.scene, Panorama):
                camera_room(changed)
        except RoomwrightError as error:
            self._context.notify(str(error))
            self._document.changed.emit()
        else:
            self._document.edit(title, amends, layout=spliced(whole, storey, changed))

    def _edit_entity(
        self, title: str, entity_id: int, change: Callable[[Layout], Layout | None], amends: bool = False
    ) -> None:
        layout = self._document.layout
        if entity_id in layout:
            self._edit(title, layout.wall(getattr(layout[entity_id], "wall0", entity_id)).floor, change, amends)

    def grip(self, aim: Aim | None) -> editing.Grip | None:
        if aim is None or not aim.in_plan:
            return None
        return editing.grip_at(storey_at(self._document.layout, aim.origin[2]), aim.origin[:2], aim.slack)

    def drag(self, start: Aim, now: Aim | None, finished: bool) -> None:
        """What can't follow the pointer stays at the last place that it could reach."""
        whole = self._document.layout
        storey, grip = storey_at(whole, start.origin[2]), self.grip(start)
        if grip and now:
            moved = editing.dragged(storey, grip, (now.origin - start.origin)[:2], now.slack * now.snaps, now.extends)
            self._last_possible = spliced(whole, storey, moved) if moved else self._last_possible
        moved, self._last_possible = self._last_possible, None if finished else self._last_possible
        self._preview(moved if moved and not finished else whole)
        if finished and grip and now and moved and moved != whole:
            name = "Corner" if grip.end is not None and whole[grip.id].kind == "wall" else whole[grip.id].kind.title()
            self._document.edit(f"Move {name}", layout=moved)

    def nudge(self, right: float, up: float) -> None:
        if (chosen := self.chosen) is not None:
            history, title = self._document.history, f"Nudge {self._document.layout[chosen].kind.title()} {chosen}"
            shift = rotation_z(main_angle(self._document.layout))[:2, :2] @ (right, up)
            amends = history.undoText() == title and not history.canRedo()
            self._edit_entity(
                title, chosen, lambda layout: editing.dragged(layout, editing.Grip(chosen, None), shift), amends
            )

    def draw(self, tool: Tool, start: Aim, now: Aim | None, finished: bool) -> None:
        storey, floor = storey_at(self._document.layout, start.origin[2]), self._views.plan.floor
        self._views.mark(style.SELECTED)
        if now is None or not start.in_plan:
            return
        a, b = (editing.snapped(storey, aim.origin[:2], aim.slack * now.snaps) for aim in (start, now))
        corners = editing.rectangle(storey, a, b)
        if tool is Tool.DRAW_WALL and now.snaps:
            b = editing.squared(storey, a, b, 2 * now.slack)
        lines = [(a, b)] if tool is Tool.DRAW_WALL else list(zip(corners, np.roll(corners, 1, axis=0), strict=True))
        height = float(np.median([wall.height for wall in storey.walls])) if storey.walls else USUAL_HEIGHT
        self._context.notify(
            " × ".join(self._views.shown.ruler.length(float(np.linalg.norm(q - p))) for p, q in lines[:2])
        )
        if not finished:
            self._views.mark(
                style.SELECTED,
                [[(*p, floor), (*q, floor), (*q, floor + height), (*p, floor + height)] for p, q in lines],
            )
        elif tool is Tool.DRAW_ROOM:
            self._edit("Draw Room", floor, lambda layout: editing.with_room(layout, corners, floor, height))
        elif np.linalg.norm(b - a) > SHORTEST_DRAWN:
            self._draw_wall(a, b, floor, height)

    def _draw_wall(self, a: np.ndarray, b: np.ndarray, floor: float, height: float) -> None:
        def compute(whole: Layout, _: Progress) -> Layout:
            from roomwright.inference.layout.partitions import with_drawn_wall

            return spliced(whole, storey := storey_at(whole, floor), with_drawn_wall(storey, a, b, floor, height))

        document = self._document
        self._context.worker.submit(
            Job(
                "Drawing", compute, lambda layout: document.edit("Draw Wall", layout=layout), lambda: (document.layout,)
            )
        )

    def split(self, wall_id: int | None = None, spot: np.ndarray | None = None) -> None:
        layout, chosen = self._document.layout, self.chosen if wall_id is None else wall_id
        if chosen is not None:
            wall = getattr(layout[chosen], "wall0", chosen)
            self._edit_entity("Split Wall", wall, lambda layout: editing.split(layout, wall, spot))

    def merge(self, corner: np.ndarray | None = None) -> None:
        """The walls that meet at a corner, or else the selected ones."""
        ids = set(self._document.selection)
        if corner is not None:
            self._edit(
                "Merge Walls", corner[2], lambda layout: editing.merged(layout, editing.walls_at(layout, corner[:2]))
            )
        elif ids:
            self._edit_entity("Merge Walls", min(ids), lambda layout: editing.merged(layout, ids))

    def convert(self) -> None:
        if (chosen := self.chosen) is not None and isinstance(opening := self._document.layout[chosen], Opening):
            title = "Make a Window" if opening.kind == "door" else "Make a Door"
            self._edit_entity(title, chosen, lambda layout: editing.converted(layout, opening))

    def _room_of(self, entity_id: int) -> Chain | None:
        layout = self._document.layout
        wall_id = getattr(layout[entity_id], "wall0", entity_id)
        return next(
            (room for room in rooms(layout) if room.polygon.area and wall_id in {w.id for w in room.walls}), None
        )

    def described(self) -> tuple[int, str, dict[str, str]]:
        """For the inspector."""
        layout, ruler = self._document.layout, self._views.shown.ruler
        if (chosen := self.chosen) is None or chosen not in layout:
            return -1, "Select a wall, door or window to type its sizes.", {}
        values = {name: ruler.length(size) for name, size in editing.sizes_of(layout, chosen).items()}
        title, room = f"{layout[chosen].kind.title()} {chosen}", self._room_of(chosen)
        if room is None:
            return chosen, title, values
        return (
            chosen,
            f"{title}, in a room of {ruler.area(room.polygon.area)}",
            values | {"Room": name_of(layout, room)},
        )

    def type_in(self, entity_id: int, name: str, text: str) -> None:
        def resized(layout: Layout) -> Layout:
            return editing.resized(layout, entity_id, name, parse_length(text, self._views.shown.ruler.imperial))

        if name != "Room":
            self._edit_entity(f"Set {name}", entity_id, resized)
        elif entity_id in self._document.layout and (room := self._room_of(entity_id)):
            self._name(room, text)

    def ask_name(self, aim: Aim | None = None) -> None:
        """Of the room under the pointer, or else of the selection's."""
        layout, chosen = self._document.layout, self.chosen
        room = (
            room_at(storey_at(layout, aim.origin[2]), aim.origin)
            if aim
            else chosen is not None and self._room_of(chosen)
        )
        if room:
            self._context.dialogs.ask_text(
                "Name the Room", "Name", name_of(layout, room), lambda text: self._name(room, text)
            )

    def _name(self, room: Chain, text: str) -> None:
        words = " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())
        self._document.edit("Name Room", layout=with_name(self._document.layout, room, words))
