"""Plain vispy visuals, which are several times faster in software than the stock ones."""

from typing import Any

import numpy as np
from vispy import gloo
from vispy.scene.visuals import create_visual_node
from vispy.visuals import Visual


class _Plain(Visual):
    def __init__(self, vertex: str, fragment: str, mode: str) -> None:
        super().__init__(vertex, fragment)
        self._draw_mode = mode

    def _set_positions(self, positions: np.ndarray, **others: np.ndarray) -> None:
        """Without any, a shape of no size is drawn, so that the shaders are compiled before they are needed."""
        for name, values in ({"position": positions} | others).items():
            values = values if len(values) else np.zeros((6, values.shape[1]))
            self.shared_program[f"a_{name}"] = gloo.VertexBuffer(np.ascontiguousarray(values, np.float32))
        self.update()

    def _prepare_transforms(self, view: Any) -> None:
        view.view_program.vert["transform"] = view.get_transform()


class BackdropVisual(_Plain):
    """A picture that fills the view, behind everything else."""

    VERTEX = """
        attribute vec2 a_position;
        varying vec2 v_place;
        void main() {
            v_place = vec2(0.5, -0.5) * a_position + 0.5;
            gl_Position = vec4(a_position, 0.0, 1.0);
        }
    """
    FRAGMENT = """
        uniform sampler2D u_picture;
        varying vec2 v_place;
        void main() { gl_FragColor = texture2D(u_picture, v_place); }
    """

    def __init__(self) -> None:
        super().__init__(self.VERTEX, self.FRAGMENT, "triangle_strip")
        self.shared_program["u_picture"] = self.texture = gloo.Texture2D(np.zeros((2, 2, 3), np.uint8))
        self.set_gl_state(depth_test=False, blend=False, cull_face=False)
        self._set_positions(np.array([(-1, -1), (1, -1), (-1, 1), (1, 1)]))

    def _prepare_transforms(self, view: Any) -> None:
        """It has none."""


class InkVisual(_Plain):
    """Lines or triangles with a colour at each corner, drawn over everything else."""

    VERTEX = """
        attribute vec3 a_position;
        attribute vec4 a_colour;
        varying vec4 v_colour;
        void main() {
            v_colour = a_colour;
            gl_Position = $transform(vec4(a_position, 1.0));
        }
    """
    FRAGMENT = "varying vec4 v_colour; void main() { gl_FragColor = v_colour; }"

    def __init__(self, mode: str) -> None:
        super().__init__(self.VERTEX, self.FRAGMENT, mode)
        self.set_gl_state("translucent", depth_test=False, cull_face=False, line_width=2)
        self.show_shapes(np.empty((0, 1, 3)), np.empty((0, 4)))

    def show_shapes(self, shapes: np.ndarray, colours: np.ndarray) -> None:
        """(n, corners, 3), and RGBA (n, 4)."""
        self._set_positions(shapes.reshape(-1, 3), colour=np.repeat(colours, shapes.shape[1], axis=0))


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
        self.show_triangles(np.empty((0, 3)))

    def show_panorama(self, rgb: np.ndarray) -> None:
        self._texture.set_data(rgb, copy=True)
        self.update()

    def show_triangles(self, triangles: np.ndarray) -> None:
        self._set_positions(triangles.reshape(-1, 3))


Backdrop = create_visual_node(BackdropVisual)
Ink = create_visual_node(InkVisual)
Room = create_visual_node(RoomVisual)
