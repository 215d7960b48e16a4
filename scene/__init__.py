"""Layouts, panoramas and scans, their geometry and their files."""

from roomwright.scene.errors import RoomwrightError
from roomwright.scene.formats import load, load_mask, save
from roomwright.scene.layout import Layout, Opening, Wall
from roomwright.scene.panorama import Panorama
from roomwright.scene.scan import Pose, Scan

__all__ = ["Layout", "Opening", "Panorama", "Pose", "RoomwrightError", "Scan", "Wall", "load", "load_mask", "save"]
