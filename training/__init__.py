"""Synthetic homes, their pictures and scans, and the training of our networks."""
