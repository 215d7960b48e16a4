"""Google's GPano tags, which say where an image lies on the sphere."""

import math
from xml.etree import ElementTree

import numpy as np

from roomwright.scene.errors import RoomwrightError
from roomwright.scene.panorama import Crop

NAMESPACE = "{http://ns.google.com/photos/1.0/panorama/}"
CROP_TAGS = (
    "FullPanoWidthPixels", "FullPanoHeightPixels", "CroppedAreaImageWidthPixels", "CroppedAreaImageHeightPixels",
    "CroppedAreaLeftPixels", "CroppedAreaTopPixels",
)  # fmt: skip
Tags = dict[str, str]


def tags_of(xmp: bytes) -> Tags:
    """Writers give them as attributes or as elements. Broken XMP has none."""
    try:
        elements = list(ElementTree.fromstring(xmp.strip(b"\0 \r\n")).iter())
    except ElementTree.ParseError:
        return {}
    pairs = [pair for element in elements for pair in (*element.attrib.items(), (element.tag, element.text or ""))]
    return {name.removeprefix(NAMESPACE): value.strip() for name, value in pairs if name.startswith(NAMESPACE)}


def _number(tags: Tags, name: str) -> float:
    try:
        return float(tags[name])
    except KeyError, ValueError:
        return math.nan


def crop_of(tags: Tags, width: int, height: int) -> Crop | None:
    """None for a whole sphere, and for fields that don't describe an image of this shape."""
    if (projection := tags.get("ProjectionType", "equirectangular")).lower() != "equirectangular":
        raise RoomwrightError(f"The panorama's projection is {projection[:30]!r}; only equirectangular ones open.")
    full_width, full_height, wide, high, left, top = values = [_number(tags, name) for name in CROP_TAGS]
    if not np.isfinite(values).all() or min(full_width, full_height, wide, high) <= 0:
        return None
    # Editors resize an image without updating its tags.
    scale = width / wide
    fits = abs(high * scale - height) <= 2 and abs(full_width - 2 * full_height) <= 2
    inside = wide <= full_width and 0 <= top <= full_height - high + 1
    if not (fits and inside) or (wide == full_width and high >= full_height - 1):
        return None
    full = max(2 * round(full_height * scale), 2 * height, width + width % 2)
    return Crop(full, round(left * scale) % full, min(round(top * scale), full // 2 - height))


def up_of(tags: Tags) -> np.ndarray:
    """Which way is up in the image, by the pose that the camera recorded."""
    pitch, roll = np.radians(
        np.nan_to_num([_number(tags, f"Pose{a}Degrees") for a in ("Pitch", "Roll")], posinf=0, neginf=0)
    )
    return np.array([-np.cos(pitch) * np.sin(roll), np.sin(pitch), np.cos(pitch) * np.cos(roll)])
