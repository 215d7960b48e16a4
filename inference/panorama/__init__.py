"""The layout of a photograph, and the class of each of its pixels."""
