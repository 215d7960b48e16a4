"""Simulated scans of a home. None needs the renderer."""
