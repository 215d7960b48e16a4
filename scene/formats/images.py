"""Panoramas and masks as JPEG, PNG, TIFF or WebP."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import tifffile
from PIL import ExifTags, Image, ImageOps, JpegImagePlugin, PngImagePlugin

from roomwright.scene.errors import RoomwrightError
from roomwright.scene.formats import gpano
from roomwright.scene.panorama import MAX_WIDTH, Panorama, as_rgb8

FORMATS = {".jpg": "JPEG", ".jpeg": "JPEG", ".png": "PNG", ".tif": "TIFF", ".tiff": "TIFF", ".webp": "WEBP"}
MAX_WEBP_WIDTH = 16383
PNG_HEADER_BYTES = 33
Image.MAX_IMAGE_PIXELS = MAX_WIDTH**2 // 2


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    too_large = f"The image is too large: the limit is {MAX_WIDTH} x {MAX_WIDTH // 2} pixels."
    with path.open("rb") as file:
        try:
            with Image.open(file, formats=sorted(set(FORMATS.values()))) as image:
                if image.width * image.height > MAX_WIDTH**2 // 2:
                    raise RoomwrightError(too_large)
                yield image
        except Image.DecompressionBombError as error:
            raise RoomwrightError(too_large) from error
        except Image.UnidentifiedImageError as error:
            raise RoomwrightError("This is not a JPEG, PNG, TIFF or WebP image.") from error
        except (OSError, SyntaxError, ValueError, cv2.error) as error:
            raise RoomwrightError(f"The image is damaged or cut short ({error}).") from error


def read(path: Path) -> Panorama:
    with _opened(path) as image:
        deep, metadata = _has_16_bits(image), _jpeg_quality(image)
        ImageOps.exif_transpose(image, in_place=True)
        metadata |= _metadata(image)
        mode = "RGBA" if image.has_transparency_data else "RGB"
        pixels = _read_16_bits(path, mode) if deep else np.asarray(image if image.mode == mode else image.convert(mode))
    tags = gpano.tags_of(metadata.get("xmp", b""))
    panorama = Panorama(pixels, metadata, path, gpano.crop_of(tags, pixels.shape[1], pixels.shape[0]))
    if not tags and _is_flat_photograph(pixels):
        raise RoomwrightError(
            "This is an ordinary photograph, not a 360° panorama: its left and right edges don't meet."
        )
    return panorama


def _is_flat_photograph(pixels: np.ndarray) -> bool:
    """On a sphere the side edges are neighbours, and the top and bottom rows each show a single spot."""
    last, first, second = as_rgb8(pixels[:, [-1, 0, 1]]).astype(float).transpose(1, 0, 2)
    across, along = (np.median(np.abs(first - other).mean(axis=1)) for other in (last, second))
    return bool(across > 3 * along + 10 and as_rgb8(pixels[[0, -1]]).std(axis=1).mean() > 10)


def _has_16_bits(image: Image.Image) -> bool:
    return (
        ";16" in str(image.tile[0].args)
        if isinstance(image, PngImagePlugin.PngImageFile)
        else (16 in np.ravel(image.getexif().get(ExifTags.Base.BitsPerSample, 8)) and image.format == "TIFF")
    )


def _read_16_bits(path: Path, mode: str) -> np.ndarray:
    """Pillow drops colour images to 8 bits, so OpenCV decodes these."""
    flags = cv2.IMREAD_UNCHANGED if mode == "RGBA" else cv2.IMREAD_ANYDEPTH | cv2.IMREAD_COLOR
    pixels = cv2.imdecode(np.fromfile(path, np.uint8), flags)
    if pixels is None or pixels.dtype != np.uint16:
        raise ValueError("its 16-bit pixels can't be decoded")
    return _swap_red_and_blue(pixels)


def _swap_red_and_blue(pixels: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB if pixels.shape[2] == 3 else cv2.COLOR_BGRA2RGBA)


def _jpeg_quality(image: Image.Image) -> dict[str, Any]:
    if isinstance(image, JpegImagePlugin.JpegImageFile) and image.mode == "RGB":
        return {"qtables": image.quantization, "subsampling": JpegImagePlugin.get_sampling(image)}
    return {}


def _metadata(image: Image.Image) -> dict[str, Any]:
    # A grey or CMYK profile would be wrong for the RGB pixels that we write.
    keys = ("icc_profile", "xmp") if image.mode in ("RGB", "RGBA", "P") else ("xmp",)
    metadata = {key: image.info[key] for key in keys if image.info.get(key)}
    # Pillow leaves the EXIF thumbnail out, which would still show what was removed.
    if image.format != "TIFF" and (exif := image.getexif()):
        metadata["exif"] = exif.tobytes()
    return metadata


def write(panorama: Panorama, path: Path) -> None:
    name = FORMATS[path.suffix.lower()]
    if panorama.pixels.dtype == np.uint16 and name in ("PNG", "TIFF"):
        _write_16_bits(panorama, path)
        return
    if name == "WEBP" and panorama.pixels.shape[1] > MAX_WEBP_WIDTH:
        raise RoomwrightError(f"WebP holds at most {MAX_WEBP_WIDTH} pixels in a row. Choose JPEG, PNG or TIFF.")
    keeps_alpha = panorama.pixels.dtype == np.uint8 and name != "JPEG"
    options = dict(panorama.metadata)
    if name == "WEBP" or (name == "JPEG" and "qtables" not in options):
        options["quality"] = 95
    if name == "PNG":
        options |= {"compress_level": 2, "pnginfo": PngImagePlugin.PngInfo()}
        if "xmp" in options:
            options["pnginfo"].add_itxt("XML:com.adobe.xmp", options["xmp"])
    if name == "TIFF" and "xmp" in options:
        options["tiffinfo"] = {ExifTags.Base.XMLPacket: options["xmp"]}
    Image.fromarray(panorama.pixels if keeps_alpha else panorama.rgb).save(path, name, **options)


def _write_16_bits(panorama: Panorama, path: Path) -> None:
    """Pillow can't write these."""
    profile, exif, xmp = (panorama.metadata.get(key) for key in ("icc_profile", "exif", "xmp"))
    if FORMATS[path.suffix.lower()] == "TIFF":
        tags = [(ExifTags.Base.XMLPacket.value, "B", len(xmp), xmp, True)] if xmp else []
        tifffile.imwrite(path, panorama.pixels, photometric="rgb", iccprofile=profile, extratags=tags, metadata=None)
        return
    chunks = {
        b"iCCP": profile and b"ICC Profile\0\0" + zlib.compress(profile),
        b"eXIf": exif and exif.removeprefix(b"Exif\0\0"),
        b"iTXt": xmp and b"XML:com.adobe.xmp\0\0\0\0\0" + xmp,
    }
    encoded = cv2.imencode(".png", _swap_red_and_blue(panorama.pixels))[1].data
    with path.open("wb") as file:
        file.write(encoded[:PNG_HEADER_BYTES])
        for kind, content in chunks.items():
            if content:
                PngImagePlugin.putchunk(file, kind, content)
        file.write(encoded[PNG_HEADER_BYTES:])


def read_mask(path: Path) -> np.ndarray:
    """True where the image is white. Transparent pixels count as black."""
    with _opened(path) as image:
        ImageOps.exif_transpose(image, in_place=True)
        if image.mode.startswith("I"):
            return np.asarray(image) > 32767
        grey, alpha = (np.asarray(band) for band in image.convert("LA").split())
        return (grey > 127) & (alpha > 127)
