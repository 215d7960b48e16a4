"""Training of the infilling Transformer."""
