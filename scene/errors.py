class RoomwrightError(Exception):
    """A refusal whose message is written for the user: it names the cause, and the file if there is one."""
