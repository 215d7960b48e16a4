"""What a recording's camera frames show of walls, doors and windows."""
