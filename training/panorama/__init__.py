"""Training of the panorama network."""
