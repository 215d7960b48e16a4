"""Every command of the window, stated once. The menus, the toolbar and the list of keys are built from these."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from roomwright import resources
from roomwright.scene import Panorama, Scan
from roomwright.widgets.tools import Tool

if TYPE_CHECKING:
    from roomwright.app.window import MainWindow

STRIDE, TURN, NUDGE = 0.15, 5.0, 0.01  # in metres, degrees and metres
ARROWS = {"Left": (-1, 0), "Right": (1, 0), "Up": (0, 1), "Down": (0, -1)}


@dataclass(frozen=True)
class Action:
    """A toggle has `checked`: how it starts, or a function that says how it stands. Its `run` takes the new state.

    One without a title is in no menu.
    """

    id: str
    title: str
    keys: tuple[str, ...]
    run: Callable[..., Any]
    enabled: Callable[[], object] = lambda: True
    checked: bool | Callable[[], bool] | None = None
    tool: Tool | None = None


Menu = list[Action | None]
"""None is a separator."""


class _Commands:
    def __init__(self, window: MainWindow) -> None:
        self.window, self.document, self.views = window, window.document, window.views

    def has_scene(self) -> bool:
        return self.document.scene is not None

    def has_photo(self) -> bool:
        return isinstance(self.document.scene, Panorama)

    def has_points(self) -> bool:
        return isinstance(self.document.scene, Scan) and bool(len(self.document.scene.points))

    def has_layout(self) -> bool:
        return bool(self.document.layout.walls)

    def has_removal(self) -> bool:
        return bool(self.document.state.removals)

    def selects(self, *kinds: str) -> Callable[[], bool]:
        chosen, document = lambda: self.window.drafting.chosen, self.document
        return lambda: chosen() in document.layout and document.layout[chosen()].kind in kinds  # type: ignore[index]

    def tool(self, which: Tool, title: str, *keys: str) -> Action:
        available = self.has_photo if which.needs_photograph else self.has_scene
        return Action(which.name.lower(), title, keys, lambda _: self.window.set_tool(which), available, False, which)

    def file(self) -> Menu:
        window, opener, saving = self.window, self.window.opener, self.window.saving

        def has_view() -> bool:
            return self.has_photo() or (self.has_points() and self.views.space.canvas.native.isVisible())

        return [
            Action("open", "&Open…", ("Ctrl+O",), opener.choose_file),
            Action("open_recording", "Open &Aria Folder…", ("Ctrl+Shift+O",), opener.choose_folder),
            Action("open_queue", "Open Folder as &Queue…", (), window.queueing.choose),
            Action("sample_room", "Open Sample &Room", (), partial(opener.open, resources.SAMPLE_PANORAMA)),
            Action("sample_walk", "Open Sample &Walk", (), partial(opener.open, resources.SAMPLE_WALK)),
            None,
            Action("save", "&Save Project", ("Ctrl+S",), saving.save, self.has_scene),
            Action("save_as", "Save Project As…", ("Ctrl+Shift+S",), saving.save_as, self.has_scene),
            None,
            Action("export", "Export &Image…", ("Ctrl+E",), saving.export_image, self.has_photo),
            Action(
                "export_plan",
                "Export &Plan or Model…",
                ("Ctrl+P",),
                partial(saving.export_layout, "pdf"),
                self.has_layout,
            ),
            Action(
                "export_layout",
                "Export &Layout Text…",
                ("Ctrl+L",),
                partial(saving.export_layout, "scenescript"),
                self.has_layout,
            ),
            Action("export_still", "Export S&till of the View…", (), saving.export_still, has_view),
            None,
            Action("quit", "Quit", ("Ctrl+Q",), window.close),
        ]

    def edit(self) -> Menu:
        window, document, painting, history = self.window, self.document, self.window.painting, self.document.history
        scale_brush, has_photo = self.views.photo.gestures.scale_brush, self.has_photo
        return [
            Action("undo", "&Undo", ("Ctrl+Z",), history.undo, history.canUndo),
            Action("redo", "&Redo", ("Ctrl+Shift+Z", "Ctrl+Y"), history.redo, history.canRedo),
            None,
            self.tool(Tool.BRUSH, "&Brush", "B"),
            self.tool(Tool.LASSO, "&Lasso", "L"),
            self.tool(Tool.ERASER, "&Eraser", "E"),
            self.tool(Tool.OBJECT, "Select &Object", "O"),
            Action("furniture", "Select All &Furniture", ("Ctrl+A",), painting.select_furniture, has_photo),
            Action("larger", "Larger Brush", ("]",), partial(scale_brush, 1.25), has_photo),
            Action("smaller", "Smaller Brush", ("[",), partial(scale_brush, 0.8), has_photo),
            None,
            Action(
                "run",
                "Remove Mask or Fix Selection",
                ("Return", "Enter"),
                window.run,
                lambda: document.state.mask or document.selection,
            ),
            Action("clear_mask", "&Clear Mask", (), painting.clear_mask, lambda: document.state.mask),
            Action("cancel", "Cancel", ("Esc",), window.back_out),
            None,
            Action(
                "on_release",
                "Remove on Release",
                (),
                partial(setattr, painting, "removes_on_release"),
                has_photo,
                False,
            ),
            Action(
                "keep_shadows",
                "&Keep Shadows",
                (),
                partial(setattr, document, "keep_shadows"),
                has_photo,
                lambda: document.keep_shadows,
            ),
        ]

    def removal(self) -> Menu:
        remove_all, retouching = self.window.painting.remove_all, self.window.retouching
        return [
            Action("empty", "&Empty the Room", ("Ctrl+Return",), partial(remove_all, "Furniture"), self.has_photo),
            Action("tripod", "Remove the &Tripod", ("T",), partial(remove_all, "Tripod"), self.has_photo),
            None,
            self.tool(Tool.RESTORE, "&Restore Brush", "R"),
            self.tool(Tool.RELIGHT, "Re&light Brush", "Shift+R"),
            self.tool(Tool.SOURCE, "&Copy From", "S"),
            None,
            Action("variant", "Another &Variant", ("Shift+V",), retouching.redo, self.has_removal),
            Action("edit_mask", "Edit &Mask", (), partial(retouching.delete, edits_mask=True), self.has_removal),
            Action("delete_removal", "&Delete", (), retouching.delete, self.has_removal),
        ]

    def layout(self) -> Menu:
        window, suggesting, comparing = self.window, self.window.suggesting, self.window.comparing
        return [
            self.tool(Tool.FIX, "&Fix", "F"),
            self.tool(Tool.SELECT, "&Select", "V"),
            self.tool(Tool.ADD_DOOR, "Add &Door", "Shift+D"),
            self.tool(Tool.ADD_WINDOW, "Add &Window", "Shift+W"),
            self.tool(Tool.ADD_WALL, "&Add Wall", "Shift+A"),
            Action("delete", "De&lete", ("Del", "Backspace"), window.fixing.delete, self.has_layout),
            None,
            Action("next", "&Next Doubt", ("N",), window.reviewing.next, self.has_layout),
            Action("review", "&Review Suggestions", ("G",), window.review, self.has_layout),
            Action("accept", "Accept", ("Y",), suggesting.accept, lambda: suggesting.waiting),
            Action("reject", "Reject", ("X",), suggesting.reject, lambda: suggesting.waiting),
            None,
            Action("reference", "Compare with a Reference…", (), comparing.choose, self.has_scene),
            Action(
                "no_reference", "Stop Comparing", (), partial(comparing.compare_with, None), lambda: comparing.reference
            ),
            Action(
                "scale",
                "Set S&cale…",
                ("Ctrl+M",),
                window.adjusting.ask_scale,
                lambda: self.has_photo() and self.has_layout(),
            ),
            Action("estimate", "&Estimate", (), window.estimate, lambda: self.has_photo() or self.has_points()),
        ]

    def draw(self) -> Menu:
        drafting = self.window.drafting
        return [
            self.tool(Tool.DRAW_WALL, "Draw &Wall", "U"),
            self.tool(Tool.DRAW_ROOM, "Draw &Room", "Shift+U"),
            self.tool(Tool.MEASURE, "M&easure", "M"),
            None,
            Action("split", "&Split Wall", (), drafting.split, self.selects("wall")),
            Action("merge", "&Merge Walls", ("J",), drafting.merge, lambda: len(self.document.selection) > 1),
            Action("convert", "S&wap Door and Window", ("Shift+X",), drafting.convert, self.selects("door", "window")),
            Action("name", "&Name the Room…", ("F2",), drafting.ask_name, self.selects("wall", "door", "window")),
            *(
                Action(f"{shift}{key}", "", (f"{shift}{key}",), partial(self.arrow, *way, 10 if shift else 1))
                for key, way in ARROWS.items()
                for shift in ("", "Shift+")
            ),
        ]

    def arrow(self, right: int, up: int, steps: int) -> None:
        """Walks if the user is walking, else nudges the selection, else steps along the timeline."""
        if self.window.playing.walks:
            self.views.space.camera.walk(forward=STRIDE * up, turn=-TURN * right)
        elif self.document.selection:
            self.window.drafting.nudge(NUDGE * right * steps, NUDGE * up * steps)
        else:
            self.views.timeline.step(200 * right * steps)

    def scan(self) -> Menu:
        scanning, playing, walk = self.window.scanning, self.window.playing, self.views.space.camera.walk
        strides = {"W": (STRIDE, 0), "S": (-STRIDE, 0), "A": (0, -STRIDE), "D": (0, STRIDE)}

        def has_walk() -> bool:
            return isinstance(self.document.scene, Scan) and self.document.scene.trajectory is not None

        return [
            Action("play", "&Play or Pause", ("K",), self.views.timeline.toggle, self.views.timeline.isVisible),
            Action(
                "follow", "Look Through the Wearer's &Eyes", ("I",), playing.follow, has_walk, lambda: playing.follows
            ),
            Action(
                "walk", "&Walk, with W, A, S and D", ("Shift+I",), playing.walk, self.has_points, lambda: playing.walks
            ),
            *(
                Action(f"walk_{key}", "", (key,), partial(walk, *way), lambda: playing.walks)
                for key, way in strides.items()
            ),
            None,
            Action("add_scan", "&Add a Later Scan…", (), partial(scanning.choose_later, False), self.has_points),
            Action(
                "add_folder", "Add a Later Aria &Folder…", (), partial(scanning.choose_later, True), self.has_points
            ),
            Action(
                "watch",
                "Watch for &New Points",
                (),
                scanning.watch,
                lambda: isinstance(self.document.scene, Scan),
                lambda: scanning.watches,
            ),
        ]

    def queue(self) -> Menu:
        queueing, worker = self.window.queueing, self.window.worker

        def is_ready() -> bool:
            return queueing.is_open and not worker.has_essential_work

        return [
            Action(
                "save_next",
                "&Save and Go On",
                ("PgDown",),
                queueing.save_and_go_on,
                lambda: is_ready() and queueing.shows_its_scene,
            ),
            Action("skip", "S&kip", ("Shift+PgDown",), queueing.skip, is_ready),
            Action("flag", "&Flag with a Note…", ("Shift+F",), queueing.flag, is_ready),
            Action("previous", "Go &Back", ("PgUp",), queueing.go_back, is_ready),
        ]

    def view(self) -> Menu:
        window, views, has_photo = self.window, self.views, self.has_photo
        return [
            Action("compare", "Compare with &Original (hold C)", (), window.show_original, has_photo, False),
            None,
            Action("fit", "&Fit", ("Ctrl+0", "Home"), views.fit),
            Action("actual_size", "&Actual Size", ("Ctrl+1",), views.photo.flat.show_actual_size, has_photo),
            Action("look", "Look-a&round View", ("3",), views.photo.look.setVisible, has_photo, True),
            Action("plan", "&Plan in Place of 3D", ("P",), views.show_plan, checked=False),
            None,
            Action("points", "Po&ints", ("1",), lambda shown: views.draw(points=shown), self.has_points, True),
            Action("outlines", "&Layout", ("2",), lambda shown: views.draw(outlines=shown), checked=True),
            Action("relit", "R&elit Area", ("4",), lambda _: window.show_masks(), has_photo, False),
            Action("doubts", "&Doubts", ("5",), lambda _: self.document.highlight_changed.emit(), checked=True),
            None,
            Action("imperial", "Fee&t and Inches", (), partial(window.prefer, "imperial"), checked=window.is_imperial),
            Action("dark", "Dar&k Theme", (), partial(window.prefer, "dark"), checked=window.is_dark),
        ]


def menus(window: MainWindow) -> dict[str, Menu]:
    commands = _Commands(window)
    return {
        "&File": commands.file(),
        "&Edit": commands.edit(),
        "&Removal": commands.removal(),
        "&Layout": commands.layout(),
        "&Draw": commands.draw(),
        "&Scan": commands.scan(),
        "&Queue": commands.queue(),
        "&View": commands.view(),
        "&Help": [Action("keys", "&Keys", ("F1",), lambda: window.menus.show_keys())],
    }
