"""How slow work reports to whoever started it."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Called between short steps with the share done and what is going on. It may raise to stop the work."""


def silent(share: float, message: str) -> None:
    """Reports to nobody."""


def part(progress: Progress, start: float, end: float) -> Progress:
    """For a stage that takes up a stretch of the whole."""
    return lambda share, message: progress(start + share * (end - start), message)
