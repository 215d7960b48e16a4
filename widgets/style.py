"""Colours, from the Okabe-Ito palette, which colour-blind people can tell apart."""

from roomwright.scene.layout import Kind

BACKGROUND = "#1e2024"
ENTITY_COLOURS: dict[Kind, str] = {"wall": "#2fd6a3", "door": "#e69f00", "window": "#56b4e9"}
HOVERED = "#ffffff"
SELECTED = "#f0e442"
WALK = "#ff7a45"
MASK = "#e8479b"
RETOUCH = "#56b4e9"
RELIT = "#f0e442"
DOUBTED = "#ff5a3c"
REPLACED = "#9aa0aa"
REFERENCE = "#cc79a7"
PROPOSED = "#f0e442"
FLOOR = "#2a2d34"
POINTS = "#c9cbe8"
FAINT_WORDS = "#b4b9c2"
