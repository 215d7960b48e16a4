"""Two plain vispy visuals, which are several times faster in software than the stock ones."""

from typing import Any

import numpy as np
from vispy import gloo
from vispy.scene.visuals import create_visual_node
from vispy.visuals import Visual


class _Plain(Visual):
    def __init__(self, vertex: str, fragment: str, mode: str) -> None:
        super().__init__(vertex, fragment)
        self._draw_mode = mode
        self._empty = True

    def _set_positions(self, positions: np.ndarray) -> None:
        self._empty = not len(positions)
        if len(positions):
            self.shared_program["a_position"] = gloo.VertexBuffer(np.ascontiguousarray(positions, np.float32))
        self.update()

    def _prepare_transforms(self, view: Any) -> None:
        view.view_program.vert["transform"] = view.get_transform()

    def _prepare_draw(self, view: Any) -> bool:
        return not self._empty


class PointsVisual(_Plain):
    """Square dots, coloured by height or by how unsure they are, and hidden above a height."""

    VERTEX = """
        attribute vec4 a_position;
        uniform vec2 u_heights;
        uniform float u_top;
        uniform float u_by_doubt;
        uniform float u_size;
        varying vec3 v_colour;
        void main() {
            float height = clamp((a_position.z - u_heights.x) / (u_heights.y - u_heights.x), 0.0, 1.0);
            vec3 by_doubt = mix(vec3(0.34, 0.71, 0.91), vec3(0.9, 0.45, 0.0), sqrt(min(a_position.w, 1.0)));
            v_colour = mix(mix(vec3(0.36, 0.38, 0.62), vec3(0.98, 0.9, 0.78), height), by_doubt, u_by_doubt);
            gl_Position = a_position.z > u_top ? vec4(2.0, 2.0, 2.0, 1.0) : $transform(vec4(a_position.xyz, 1.0));
            gl_PointSize = u_size;
        }
    """
    FRAGMENT = "varying vec3 v_colour; void main() { gl_FragColor = vec4(v_colour, 1.0); }"

    def __init__(self) -> None:
        super().__init__(self.VERTEX, self.FRAGMENT, "points")
        self.set_gl_state(depth_test=True, blend=False, cull_face=False)
        self.adjust(top=1e9, by_doubt=0.0, size=1.5)

    def show_points(self, points: np.ndarray) -> None:
        """(n, 4): x, y, z, and a doubt from 0 to 1."""
        self._set_positions(points)

    def adjust(self, **uniforms: Any) -> None:
        for name, value in uniforms.items():
            self.shared_program[f"u_{name}"] = value
        self.update()


class RoomVisual(_Plain):
    """Triangles painted with what a panorama at the origin sees of them. From behind they are not drawn."""

    VERTEX = """
        attribute vec3 a_position;
        varying vec3 v_position;
        void main() {
            v_position = a_position;
            gl_Position = $transform(vec4(a_position, 1.0));
        }
    """
    FRAGMENT = """
        uniform sampler2D u_panorama;
        varying vec3 v_position;
        void main() {
            vec2 angles = vec2(atan(v_position.x, v_position.y), atan(v_position.z, length(v_position.xy)));
            gl_FragColor = vec4(texture2D(u_panorama, 0.5 + angles / vec2(6.2831853, -3.1415927)).rgb, 1.0);
        }
    """

    def __init__(self) -> None:
        super().__init__(self.VERTEX, self.FRAGMENT, "triangles")
        self._texture = gloo.Texture2D(np.zeros((2, 4, 3), np.uint8), interpolation="linear", wrapping="repeat")
        self.shared_program["u_panorama"] = self._texture
        self.set_gl_state(depth_test=True, blend=False, cull_face=True, polygon_offset_fill=True, polygon_offset=(2, 2))

    def show_panorama(self, rgb: np.ndarray) -> None:
        self._texture.set_data(rgb, copy=True)
        self.update()

    def show_triangles(self, triangles: np.ndarray) -> None:
        self._set_positions(triangles.reshape(-1, 3))


Points = create_visual_node(PointsVisual)
Room = create_visual_node(RoomVisual)
