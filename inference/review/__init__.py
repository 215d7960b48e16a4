"""Corrections that nobody clicked for: derived from pictures and from points, tried, and kept if they help."""
