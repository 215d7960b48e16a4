"""What every action works with."""

from collections.abc import Callable
from dataclasses import dataclass

from roomwright.app.dialogs import Dialogs
from roomwright.app.document import Document
from roomwright.app.worker import Worker
from roomwright.widgets.views import Views


@dataclass(frozen=True)
class Context:
    """`notify` puts a sentence in the status line. `device` is None to choose one automatically."""

    document: Document
    worker: Worker
    views: Views
    dialogs: Dialogs
    notify: Callable[[str], None]
    device: str | None
