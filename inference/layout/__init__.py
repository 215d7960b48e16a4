"""Propose, fit, rank: the layout of a scan, and every fix."""
