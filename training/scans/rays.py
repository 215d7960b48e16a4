"""How far rays travel in a home."""

import numpy as np
from embreex import mesh_construction, rtcore_scene

from roomwright.training.homes import Home


class RayCaster:
    def __init__(self, home: Home) -> None:
        self._scene = rtcore_scene.EmbreeScene()
        mesh_construction.TriangleMesh(self._scene, np.ascontiguousarray(home.mesh.triangles, np.float32))

    def distances(self, origins: np.ndarray, rays: np.ndarray) -> np.ndarray:
        """For unit rays (n, 3): the distance to the first surface, or infinity."""
        starts, rays = (np.ascontiguousarray(v, np.float32) for v in np.broadcast_arrays(origins, rays))
        reach = self._scene.run(starts, rays, query="DISTANCE")
        return np.where(reach < 1e6, reach, np.inf)
