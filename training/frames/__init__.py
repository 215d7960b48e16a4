"""Training of the head that segments camera frames."""
