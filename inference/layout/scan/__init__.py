"""A point cloud as evidence, and the layout that geometry proposes for it."""
