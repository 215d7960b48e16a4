"""Panoramas and masks as JPEG, PNG, TIFF, WebP or HEIC."""

import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import pillow_heif
import tifffile
from PIL import ExifTags, Image, ImageOps, JpegImagePlugin, PngImagePlugin

from roomwright.scene.errors import RoomwrightError
from roomwright.scene.formats import gpano
from roomwright.scene.panorama import MAX_WIDTH, Panorama, as_rgb8

FORMATS = {".jpg": "JPEG", ".jpeg": "JPEG", ".png": "PNG", ".tif": "TIFF", ".tiff": "TIFF", ".webp": "WEBP"}
FORMATS |= {".heic": "HEIF", ".heif": "HEIF"}
MAX_WEBP_WIDTH = 16383
PNG_HEADER_BYTES = 33
ROWS_AT_ONCE = 32
JPEG_START = b"\xff\xd8\xff"
Image.MAX_IMAGE_PIXELS = MAX_WIDTH**2 // 2
pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
GREY_MODES = ("1", "L", "LA", "I;16", "I;16B")
# In TIFF, EXIF shares its directory with the tags that lay out the pixels. These are the ones that describe.
DESCRIBING_TAGS = (270, 271, 272, 305, 306, 315, 33432)
PICTURES_IN_XMP = re.compile(
    rb"<(\w+:Thumbnails|G(?:Image|Depth):Data)\b.*?</\1>|\s(?:G(?:Image|Depth):Data|xmpGImg:image)=(['\"]).*?\2",
    re.DOTALL,
)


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
            raise RoomwrightError("This is not a JPEG, PNG, TIFF, WebP or HEIC image.") from error
        except (OSError, SyntaxError, ValueError, EOFError, RuntimeError, cv2.error) as error:
            raise RoomwrightError(f"The image is damaged or cut short ({error}).") from error


def read(path: Path) -> Panorama:
    with _opened(path) as image:
        deep, metadata = _has_16_bits(image), _jpeg_quality(image)
        image.getexif().get_ifd(ExifTags.IFD.Exif), image.getexif().get_ifd(ExifTags.IFD.GPSInfo)  # before TIFF closes
        ImageOps.exif_transpose(image, in_place=True)
        metadata |= _metadata(image)
        mode = "RGBA" if image.has_transparency_data else "RGB"
        if deep:
            pixels = _read_deep_heif(path) if image.format == "HEIF" else _read_16_bits(path, mode)
        else:
            pixels = _pixels_of(image if image.mode == mode else image.convert(mode))
    tags = gpano.tags_of(metadata.get("xmp", b""))
    panorama = Panorama(pixels, metadata, path, gpano.crop_of(tags, pixels.shape[1], pixels.shape[0]))
    if not tags and _is_flat_photograph(pixels):
        raise RoomwrightError(
            "This is an ordinary photograph, not a 360° panorama: its left and right edges don't meet."
        )
    return panorama


def _pixels_of(image: Image.Image) -> np.ndarray:
    """In bands. Taken whole, they are copied twice, and the interpreter is held meanwhile."""
    pixels = np.empty((image.height, image.width, len(image.mode)), np.uint8)
    for top in range(0, image.height, ROWS_AT_ONCE):
        pixels[top : top + ROWS_AT_ONCE] = image.crop((0, top, image.width, min(top + ROWS_AT_ONCE, image.height)))
    pixels.flags.writeable = False  # what is found in a photograph is kept, and would go stale
    return pixels


def _is_flat_photograph(pixels: np.ndarray) -> bool:
    """On a sphere the side edges are neighbours, and the top and bottom rows each show a single spot."""
    last, first, second = as_rgb8(pixels[:, [-1, 0, 1]]).astype(float).transpose(1, 0, 2)
    across, along = (np.median(np.abs(first - other).mean(axis=1)) for other in (last, second))
    return bool(across > 3 * along + 10 and as_rgb8(pixels[[0, -1]]).std(axis=1).mean() > 10)


def _has_16_bits(image: Image.Image) -> bool:
    if isinstance(image, PngImagePlugin.PngImageFile):
        return ";16" in str(image.tile[0].args)
    if image.format == "TIFF":
        return 16 in np.ravel(image.getexif().get(ExifTags.Base.BitsPerSample, 8))
    return image.info.get("bit_depth", 8) > 8


def _read_deep_heif(path: Path) -> np.ndarray:
    pixels = np.array(pillow_heif.open_heif(path, convert_hdr_to_8bit=False))
    return pixels if pixels.ndim == 3 else cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB)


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
    if isinstance(image, JpegImagePlugin.JpegImageFile) and image.mode in ("RGB", "L"):
        return {"qtables": image.quantization, "subsampling": JpegImagePlugin.get_sampling(image)}
    return {}


def _metadata(image: Image.Image) -> dict[str, Any]:
    """Without the small copies of the picture that it may hold, which would still show what was removed."""
    metadata: dict[str, Any] = {"grey": True} if image.mode in GREY_MODES else {}
    if (profile := image.info.get("icc_profile")) and image.mode != "CMYK":
        metadata["icc_profile"] = profile
    if xmp := image.info.get("xmp"):
        metadata["xmp"] = PICTURES_IN_XMP.sub(b"", bytes(xmp))
    # Pillow never writes the directory of the EXIF thumbnail.
    exif, given = Image.Exif(), image.getexif()
    exif.update({tag: value for tag, value in given.items() if image.format != "TIFF" or tag in DESCRIBING_TAGS})
    for directory in (ExifTags.IFD.Exif, ExifTags.IFD.GPSInfo):
        exif.pop(directory, None)
        tags = {t: v for t, v in given.get_ifd(directory).items() if not (isinstance(v, bytes) and JPEG_START in v)}
        tags.pop(ExifTags.IFD.Interop, None)
        exif.update({directory: tags} if tags else {})
    return metadata | ({"exif": exif.tobytes()} if exif else {})


def write(panorama: Panorama, path: Path) -> None:
    name, options, pixels = FORMATS[path.suffix.lower()], dict(panorama.metadata), panorama.pixels
    if name in ("JPEG", "WEBP"):
        pixels = panorama.rgb if name == "JPEG" else (pixels >> 8 * (pixels.itemsize - 1)).astype(np.uint8)
    if options.pop("grey", False):
        if name == "WEBP" or (pixels.shape[2] == 4 and pixels.itemsize > 1):  # these have no grey form
            options.pop("icc_profile", None)
        else:
            pixels = np.ascontiguousarray(pixels[..., 1] if pixels.shape[2] == 3 else pixels[..., 1::2])
    if name == "HEIF":
        mode = {1: "I;16" if pixels.itemsize > 1 else "L", 2: "LA", 3: "RGB", 4: "RGBA"}[pixels[0, 0].size]
        mode += ";16" * (pixels.itemsize > 1 and pixels.ndim == 3)
        pillow_heif.encode(mode, pixels.shape[1::-1], pixels.tobytes(), path, quality=90, **options)
    elif pixels.itemsize > 1:
        _write_16_bits(pixels, options, path)
    else:
        _write_8_bits(pixels, options, path)


def _write_8_bits(pixels: np.ndarray, options: dict[str, Any], path: Path) -> None:
    name = FORMATS[path.suffix.lower()]
    if name == "WEBP" and pixels.shape[1] > MAX_WEBP_WIDTH:
        raise RoomwrightError(f"WebP holds at most {MAX_WEBP_WIDTH} pixels in a row. Choose JPEG, PNG or TIFF.")
    if name == "WEBP" or (name == "JPEG" and "qtables" not in options):
        options["quality"] = 95
    if name == "PNG":
        options |= {"compress_level": 2, "pnginfo": PngImagePlugin.PngInfo()}
        if "xmp" in options:
            options["pnginfo"].add_itxt("XML:com.adobe.xmp", options["xmp"])
    if name == "TIFF":
        tags = options["exif"] = _exif_of(options)
        tags.update({ExifTags.Base.XMLPacket: options["xmp"]} if "xmp" in options else {})
    Image.fromarray(pixels).save(path, name, **options)


def _exif_of(options: dict[str, Any]) -> Image.Exif:
    exif = Image.Exif()
    exif.load(options.get("exif", b""))
    return exif


def _write_16_bits(pixels: np.ndarray, options: dict[str, Any], path: Path) -> None:
    """Pillow can't write these."""
    profile, exif, xmp = (options.get(key) for key in ("icc_profile", "exif", "xmp"))
    if FORMATS[path.suffix.lower()] == "TIFF":
        words = {tag: value for tag, value in _exif_of(options).items() if tag in DESCRIBING_TAGS}
        tags = [(tag, "s", 0, str(value).encode(), True) for tag, value in words.items()]
        tags += [(ExifTags.Base.XMLPacket.value, "B", len(xmp), xmp, True)] if xmp else []
        colours = "rgb" if pixels.ndim == 3 else "minisblack"
        tifffile.imwrite(
            path, pixels, photometric=colours, iccprofile=profile, extratags=tags, metadata=None, software=False
        )
        return
    chunks = {
        b"iCCP": profile and b"ICC Profile\0\0" + zlib.compress(profile),
        b"eXIf": exif and exif.removeprefix(b"Exif\0\0"),
        b"iTXt": xmp and b"XML:com.adobe.xmp\0\0\0\0\0" + xmp,
    }
    encoded = cv2.imencode(".png", _swap_red_and_blue(pixels) if pixels.ndim == 3 else pixels)[1].data
    with path.open("wb") as file:
        file.write(encoded[:PNG_HEADER_BYTES])
        for kind, content in chunks.items():
            if content:
                PngImagePlugin.putchunk(file, kind, content)
        file.write(encoded[PNG_HEADER_BYTES:])


def read_rgb(path: Path) -> np.ndarray:
    with _opened(path) as image:
        return np.asarray(image.convert("RGB"))


def read_mask(path: Path) -> np.ndarray:
    """True where the image is white. Transparent pixels count as black."""
    with _opened(path) as image:
        ImageOps.exif_transpose(image, in_place=True)
        if image.mode.startswith("I"):
            return np.asarray(image) > 32767
        grey, alpha = (np.asarray(band) for band in image.convert("LA").split())
        return (grey > 127) & (alpha > 127)
