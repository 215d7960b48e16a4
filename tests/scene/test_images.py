import io

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms

from examples import gpano_xmp
from roomwright.scene import Panorama, RoomwrightError, load, load_mask, save

PIXELS = np.random.default_rng(0).integers(0, 256, (128, 256, 4), np.uint8)
PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
XMP = b'<x:xmpmeta xmlns:x="adobe:ns:meta/"><GPano:ProjectionType>equirectangular</GPano:ProjectionType></x:xmpmeta>'


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("channels", [3, 4])
@pytest.mark.parametrize("deep", [False, True])
def test_lossless_formats_keep_every_bit(suffix, channels, deep, tmp_path):
    pixels = np.ascontiguousarray(PIXELS[..., :channels] * (np.uint16(251) if deep else np.uint8(1)))
    save(Panorama(pixels), tmp_path / f"room{suffix}")
    again = load(tmp_path / f"room{suffix}").pixels
    assert again.dtype == pixels.dtype
    assert np.array_equal(again, pixels)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp"])
def test_colour_profile_and_panorama_tags_are_exported(suffix, tmp_path):
    Image.fromarray(PIXELS[..., :3]).save(tmp_path / "in.jpg", icc_profile=PROFILE, xmp=XMP)
    save(load(tmp_path / "in.jpg"), tmp_path / f"out{suffix}")
    with Image.open(tmp_path / f"out{suffix}") as image:
        assert (image.info["icc_profile"], image.info["xmp"]) == (PROFILE, XMP)


@pytest.mark.parametrize("suffix", [".png", ".tif"])
def test_16_bits_keep_their_profile_and_tags(suffix, tmp_path):
    pixels = PIXELS[..., :3] * np.uint16(251)
    save(Panorama(pixels, {"icc_profile": PROFILE, "xmp": XMP}), tmp_path / f"out{suffix}")
    again = load(tmp_path / f"out{suffix}")
    assert np.array_equal(again.pixels, pixels)
    assert (again.metadata["icc_profile"], again.metadata["xmp"]) == (PROFILE, XMP)


def test_export_drops_the_thumbnail_that_would_show_the_furniture(tmp_path):
    thumbnail = io.BytesIO()
    Image.fromarray(PIXELS[:16, :32, :3]).save(thumbnail, "JPEG")
    small = thumbnail.getvalue()
    entry = lambda tag, kind, value: np.array([tag, kind], "<u2").tobytes() + np.array([1, value], "<u4").tobytes()  # noqa: E731
    exif = b"Exif\0\0II*\0\x08\0\0\0\1\0" + entry(0x0128, 3, 2) + b"\x1a\0\0\0"
    exif += b"\2\0" + entry(0x0201, 4, 56) + entry(0x0202, 4, len(small)) + b"\0\0\0\0" + small
    Image.fromarray(PIXELS[..., :3]).save(tmp_path / "in.jpg", exif=exif)
    save(load(tmp_path / "in.jpg"), tmp_path / "out.jpg")
    assert small in (tmp_path / "in.jpg").read_bytes()
    assert small not in (tmp_path / "out.jpg").read_bytes()


def test_exif_orientation_is_applied_once(tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.fromarray(np.rot90(PIXELS[..., :3])).save(tmp_path / "in.png", exif=exif)
    save(load(tmp_path / "in.png"), tmp_path / "out.png")
    assert np.array_equal(load(tmp_path / "out.png").pixels, PIXELS[..., :3])


@pytest.mark.parametrize("mode", ["L", "P", "CMYK"])
def test_other_colour_modes_open_as_rgb(mode, tmp_path):
    Image.new("RGB", (256, 128), (102, 102, 102)).convert(mode).save(tmp_path / "room.tif")
    assert np.array_equal(load(tmp_path / "room.tif").pixels, np.full((128, 256, 3), 102))


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_refusals_name_the_cause(tmp_path):
    Image.new("RGB", (400, 300)).save(tmp_path / "snapshot.jpg")
    Image.new("1", (20000, 10000)).save(tmp_path / "huge.png")
    (tmp_path / "cut.jpg").write_bytes(cv2.imencode(".jpg", PIXELS[..., :3])[1].tobytes()[:5000])
    (tmp_path / "words.png").write_text("hello")
    (tmp_path / "room.gif").touch()
    causes = {
        "snapshot.jpg": "not a 360° panorama: it is 400 x 300",
        "huge.png": "too large",
        "cut.jpg": "damaged or cut short",
        "words.png": "not a JPEG",
        "room.gif": "files ending in",
        "absent.jpg": "No such file",
    }
    for name, cause in causes.items():
        with pytest.raises(RoomwrightError, match=f"{name}: .*{cause}"):
            load(tmp_path / name)


@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB", "I;16", "white on clear"])
def test_masks_as_paint_programs_save_them(mode, tmp_path):
    mask = PIXELS[..., 0] > 127
    if mode == "I;16":
        image = Image.fromarray(mask * np.uint16(65535))
    elif mode == "white on clear":
        image = Image.fromarray(np.dstack([np.full((*mask.shape, 3), 255, np.uint8), mask * np.uint8(255)]))
    else:
        image = Image.fromarray(mask * np.uint8(255)).convert(mode)
    image.save(tmp_path / "mask.png")
    assert np.array_equal(load_mask(tmp_path / "mask.png"), mask)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp", ".HEIC"])
def test_camera_and_place_survive_and_no_thumbnail_does(suffix, tmp_path):
    exif, thumbnail = Image.Exif(), b"\xff\xd8\xff a small sofa"
    exif[0x010F], exif[0x8769], exif[0x8825] = "Maker", {0x8827: 400, 0x927C: thumbnail}, {1: "N"}
    xmp = gpano_xmp({"PoseHeadingDegrees": 12.5}).replace(
        b"></rdf:D", b"><xmp:Thumbnails>a small sofa</xmp:Thumbnails></rdf:D"
    )
    Image.fromarray(PIXELS[..., :3]).save(tmp_path / "in.jpg", exif=exif, xmp=xmp)
    save(load(tmp_path / "in.jpg"), tmp_path / f"once{suffix}")
    save(load(tmp_path / f"once{suffix}"), tmp_path / f"twice{suffix}")
    with Image.open(tmp_path / f"twice{suffix}") as image:
        back = image.getexif()
        assert (back[0x010F], back.get_ifd(0x8769)[0x8827], back.get_ifd(0x8825)[1]) == ("Maker", 400, "N")
    assert b"12.5" in load(tmp_path / f"twice{suffix}").metadata["xmp"]
    assert b"sofa" not in (tmp_path / f"twice{suffix}").read_bytes()


@pytest.mark.parametrize(
    ("suffix", "mode"), [(".png", "L"), (".png", "LA"), (".png", "I;16"), (".tif", "I;16"), (".jpg", "L")]
)
def test_grey_comes_back_grey(suffix, mode, tmp_path):
    given = Image.new(mode, (256, 128), (90, 200) if mode == "LA" else 40_001 if "16" in mode else 90)
    given.save(tmp_path / f"in{suffix}")
    save(load(tmp_path / f"in{suffix}"), tmp_path / f"out{suffix}")
    with Image.open(tmp_path / f"out{suffix}") as back:
        assert (back.mode, back.getpixel((9, 9))) == (mode, given.getpixel((9, 9)))


def test_deep_heic_stays_deep(tmp_path):
    save(Panorama(np.full((128, 256, 3), 30_000, np.uint16)), tmp_path / "a.heic")
    assert np.abs(load(tmp_path / "a.heic").pixels - 30_000.0).max() < 130
