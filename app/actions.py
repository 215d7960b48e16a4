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


@dataclass(frozen=True)
class Action:
    """A toggle has `checked` set to how it starts, and its `run` takes the new state."""

    id: str
    title: str
    keys: tuple[str, ...]
    run: Callable[..., Any]
    enabled: Callable[[], object] = lambda: True
    checked: bool | None = None
    tool: Tool | None = None


def menus(window: MainWindow) -> dict[str, list[Action | None]]:
    """None is a separator."""
    document, files, painting, fixing = window.document, window.files, window.painting, window.fixing
    retouching = window.retouching
    photo, space, history = window.photo_pane, window.scene_view, window.document.history

    def has_photo() -> bool:
        return isinstance(document.scene, Panorama)

    def has_layout() -> bool:
        return bool(document.layout.walls)

    def has_removal() -> bool:
        return bool(document.state.removals)

    def tool(which: Tool, title: str, *keys: str) -> Action:
        available = has_photo if which.needs_photograph else lambda: document.scene
        return Action(which.name.lower(), title, keys, lambda _: window.set_tool(which), available, False, which)

    return {
        "&File": [
            Action("open", "&Open…", ("Ctrl+O",), files.choose_file),
            Action("open_recording", "Open &Aria Recording…", ("Ctrl+Shift+O",), files.choose_recording),
            Action("sample_room", "Open Sample &Room", (), partial(files.open, resources.SAMPLE_PANORAMA)),
            Action("sample_walk", "Open Sample &Walk", (), partial(files.open, resources.SAMPLE_WALK)),
            None,
            Action("save", "&Save Layout", ("Ctrl+S",), files.save_layout, has_layout),
            Action("save_as", "Save &Layout As…", ("Ctrl+Shift+S",), files.save_layout_as, has_layout),
            Action("export", "&Export Image…", ("Ctrl+E",), files.export_image, has_photo),
            None,
            Action("quit", "&Quit", ("Ctrl+Q",), window.close),
        ],
        "&Edit": [
            Action("undo", "&Undo", ("Ctrl+Z",), history.undo, history.canUndo),
            Action("redo", "&Redo", ("Ctrl+Shift+Z", "Ctrl+Y"), history.redo, history.canRedo),
            None,
            tool(Tool.BRUSH, "&Brush", "B"),
            tool(Tool.LASSO, "&Lasso", "L"),
            tool(Tool.ERASER, "&Eraser", "E"),
            tool(Tool.OBJECT, "Select &Object", "O"),
            Action("furniture", "Select All &Furniture", ("Ctrl+A",), painting.select_furniture, has_photo),
            Action("larger", "Larger Brush", ("]",), partial(photo.gestures.scale_brush, 1.25), has_photo),
            Action("smaller", "Smaller Brush", ("[",), partial(photo.gestures.scale_brush, 0.8), has_photo),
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
            Action("keep_shadows", "&Keep Shadows", (), partial(setattr, painting, "keeps_shadows"), has_photo, False),
        ],
        "&Removal": [
            Action("empty", "&Empty the Room", ("Ctrl+Return",), partial(painting.remove_all, "Furniture"), has_photo),
            Action("tripod", "Remove the &Tripod", ("T",), partial(painting.remove_all, "Tripod"), has_photo),
            None,
            tool(Tool.RESTORE, "&Restore Brush", "R"),
            tool(Tool.RELIGHT, "Re&light Brush", "Shift+R"),
            tool(Tool.SOURCE, "&Copy From", "S"),
            None,
            Action("variant", "Another &Variant", ("Shift+V",), retouching.redo, has_removal),
            Action("edit_mask", "Edit &Mask", (), partial(retouching.delete, edits_mask=True), has_removal),
            Action("delete_removal", "&Delete", (), retouching.delete, has_removal),
        ],
        "&Layout": [
            tool(Tool.FIX, "&Fix", "F"),
            tool(Tool.SELECT, "&Select", "V"),
            tool(Tool.ADD_DOOR, "Add &Door", "Shift+D"),
            tool(Tool.ADD_WINDOW, "Add &Window", "Shift+W"),
            tool(Tool.ADD_WALL, "&Add Wall", "Shift+A"),
            None,
            Action("next", "&Next Doubt", ("N",), window.reviewing.next, has_layout),
            Action("delete", "De&lete", ("Del", "Backspace"), fixing.delete, has_layout),
            Action(
                "scale",
                "Set S&cale…",
                ("Ctrl+M",),
                partial(window.adjusting.ask_scale, window),
                lambda: has_photo() and has_layout(),
            ),
            Action("estimate", "&Estimate", (), window.estimate, lambda: document.scene),
        ],
        "&View": [
            Action("compare", "Compare with &Original (hold C)", (), window.show_original, has_photo, False),
            None,
            Action("fit", "&Fit", ("Ctrl+0", "Home"), window.fit_views),
            Action("actual_size", "&Actual Size", ("Ctrl+1",), window.show_actual_size, has_photo),
            Action("look", "Look-a&round View", ("3",), photo.look.setVisible, has_photo, True),
            Action("plan", "From A&bove", ("P",), space.show_from_above, checked=False),
            None,
            Action(
                "points",
                "&Points",
                ("1",),
                partial(setattr, space.points, "visible"),
                lambda: isinstance(document.scene, Scan),
                True,
            ),
            Action("relit", "&Relit Area", ("4",), lambda _: window.show_masks(), has_photo, False),
            Action("doubts", "&Doubts", ("5",), lambda _: document.highlight_changed.emit(), checked=True),
            Action("outlines", "&Layout", ("2",), window.show_outlines, checked=True),
        ],
        "&Help": [Action("keys", "&Keys", ("F1",), window.show_keys)],
    }
