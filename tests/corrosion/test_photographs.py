import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageChops, ImageDraw, ImageFilter

from corrosion.bar_finder import crop_bar
from corrosion.photographs import face_of, photographs_in, read_photograph
from corrosion.pictures import BAR_SIZE, Framing, augmented, stitched
from railqa import InputError

# Dark at the top left, and light at the bottom right.
RAMP = np.add.outer(np.arange(64) * 2, np.arange(96)).astype(np.uint8)


def turned(path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(RAMP)).convert("RGB").save(path, exif=exif.tobytes(), quality=95)


SAVED = {
    "横拍.JPG": turned,
    "横拍.HEIC": turned,
    "横拍.webp": turned,
    "横拍.tiff": turned,
    "灰度.jpeg": lambda path: Image.fromarray(RAMP).save(path),
    "cmyk.jpg": lambda path: Image.fromarray(RAMP).convert("CMYK").save(path),
    "alpha.PNG": lambda path: Image.fromarray(RAMP).convert("RGBA").save(path),
    "palette.png": lambda path: Image.fromarray(RAMP).convert("P").save(path),
    "16.png": lambda path: Image.fromarray(RAMP.astype(np.uint16) * 257).save(path),
    "12.tif": lambda path: Image.fromarray(RAMP.astype(np.uint16) * 16).save(path),
    "float.tif": lambda path: Image.fromarray(RAMP.astype(np.float32) / 255).save(path),
    "really-png.jpg": lambda path: Image.fromarray(RAMP).save(path, "PNG"),
    "plain.BMP": lambda path: Image.fromarray(RAMP).save(path),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_form_gives_the_same_upright_pixels(name, tmp_path):
    SAVED[name](tmp_path / name)
    pixels = np.asarray(read_photograph(tmp_path / name, 224), float)
    assert pixels.shape == (64, 96, 3)
    assert np.abs(pixels - RAMP[..., None]).mean() < 2
    assert photographs_in(tmp_path) == [tmp_path / name]


def test_what_is_transparent_is_white(tmp_path):
    Image.new("RGBA", (40, 40), (0, 0, 0, 0)).save(tmp_path / "a.png")
    assert read_photograph(tmp_path / "a.png", 224).getpixel((0, 0)) == (255, 255, 255)


@pytest.mark.parametrize("side", [12_000, 60_000])
def test_an_oversized_image_is_refused_before_it_is_decoded(side, tmp_path):
    Image.new("L", (40, 40)).save(path := tmp_path / "全景.png")
    data = path.read_bytes()
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    path.write_bytes(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])
    with pytest.raises(InputError, match=r"全景.png 超过了 1.2 亿像素"):
        read_photograph(path, 224)


@pytest.mark.parametrize("name", ["横拍.JPG", "横拍.HEIC", "alpha.PNG", "横拍.tiff"])
@pytest.mark.parametrize("kept", [0, 0.02, 0.8])
def test_a_file_cut_short_is_named(name, kept, tmp_path):
    SAVED[name](path := tmp_path / name)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(InputError, match=name):
        read_photograph(path, 224)


def test_what_systems_leave_behind_is_passed_over(tmp_path):
    for name in ("10.jpg", "9.JPG", "._9.JPG", ".DS_Store", "Thumbs.db", "__MACOSX/a.jpg", "说明.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert [path.name for path in photographs_in(tmp_path)] == ["9.JPG", "10.jpg"]


def test_a_linked_folder_is_followed(tmp_path):
    for name in ("data", "elsewhere"):
        (tmp_path / name).mkdir()
    (tmp_path / "elsewhere" / "a.jpg").touch()
    (tmp_path / "data" / "class").symlink_to(tmp_path / "elsewhere")
    assert photographs_in(tmp_path / "data") == [tmp_path / "data" / "class" / "a.jpg"]


@pytest.mark.parametrize(
    ("name", "face"),
    [
        ("A7_S1.jpg", ("A7", 0)),
        ("梁3-2 s4.HEIC", ("梁3-2", 3)),
        ("12Ｓ２面.png", ("12", 1)),
        ("A7/面3.jpg", ("A7", 2)),
        ("IMG_1.jpg", None),
        ("scratches1.jpg", None),
        ("A7_S12.jpg", None),
    ],
)
def test_a_name_gives_the_specimen_and_face(name, face):
    assert face_of(Path(name)) == face


def paper_with(*bars, size=(1200, 900), steel=(70, 66, 60)):
    shade = np.linspace(245, 175, size[0])[None, :, None] * [1, 0.95, 0.85]
    photograph = Image.fromarray(shade.repeat(size[1], axis=0).astype(np.uint8))
    for ends, width in bars:
        ImageDraw.Draw(photograph).line(ends, steel, width)
    return photograph


def on_a_dark_table(photograph):
    table = Image.new("RGB", (1400, 1100), (60, 40, 30))
    table.paste(photograph, (100, 100))
    return table


def shaded(photograph, *corners):
    light = Image.new("RGB", photograph.size, "white")
    ImageDraw.Draw(light).polygon(corners, (150, 150, 160))
    return ImageChops.multiply(photograph, light.filter(ImageFilter.BoxBlur(12)))


@pytest.mark.parametrize(
    "photograph",
    [
        paper_with(((100, 300, 1100, 300), 90)),
        paper_with(((200, 750, 1000, 150), 90)),
        paper_with(((600, 60, 620, 850), 70)),
        paper_with(((0, 225, 1910, 225), 320), size=(1910, 450)),
        paper_with(((100, 300, 1100, 350), 90), ((100, 700, 200, 700), 60)),
        on_a_dark_table(paper_with(((100, 300, 1100, 400), 90))),
        shaded(paper_with(((100, 300, 1100, 350), 90)), (400, 0), (800, 0), (800, 900), (400, 900)),
        shaded(paper_with(((100, 300, 1100, 350), 90)), (0, 500), (600, 900), (0, 900)),
    ],
    ids=[
        "level",
        "slanting",
        "upright",
        "the paper's crop",
        "beside a label",
        "table in view",
        "a shadow",
        "a corner",
    ],
)
def test_the_bar_is_laid_level_on_white(photograph):
    face = np.asarray(crop_bar(photograph, (955, 225)), float)[:, 20:-20]
    assert face[45:180].max() < 110
    assert face[:15].min() > 180 and face[-15:].min() > 180
    assert np.ptp(face[:15].mean(axis=(0, 1))) < 6


def test_a_bright_bar_is_found_whole_and_not_by_its_dark_side():
    photograph = paper_with(((100, 300, 800, 300), 90), steel=(160, 152, 136))
    ImageDraw.Draw(photograph).line((100, 335, 800, 335), (90, 85, 75), 20)
    rows = np.asarray(crop_bar(photograph, (955, 225)))[:, 477, 1]
    assert (rows < 200).mean() == pytest.approx(0.74, abs=0.04)
    assert (rows < 120).mean() == pytest.approx(0.16, abs=0.04)


@pytest.mark.parametrize(
    "photograph",
    [
        paper_with(),
        Image.new("RGB", (800, 600)),
        paper_with(((400, 450, 800, 450), 300)),
        paper_with(((100, 200, 1100, 200), 90), ((100, 600, 1100, 600), 90)),
        paper_with(((100, 100, 1100, 800), 60), ((100, 800, 1100, 100), 60)),
        paper_with(((500, 450, 620, 450), 14)),
    ],
    ids=["empty", "dark", "a block", "two bars", "a cross", "far away"],
)
def test_anything_but_one_bar_is_not_found(photograph):
    assert crop_bar(photograph, (955, 225)) is None


def test_adjacent_faces_are_stitched_to_the_papers_size_and_augmented():
    framing = Framing(True, *BAR_SIZE)
    faces = [np.full((*framing.face_size[::-1], 3), 50 * (face + 1), np.uint8) for face in range(4)]
    pictures = [stitched(faces, pairing) for pairing in framing.pairings(4)]
    assert {picture.shape for picture in pictures} == {(450, 955, 3)}
    assert [(each[0, 0, 0], each[-1, 0, 0]) for each in pictures] == [
        (50, 100),
        (100, 150),
        (150, 200),
        (200, 50),
    ]
    ramp = np.dstack([RAMP] * 3)
    assert np.array_equal(stitched([ramp], *framing.pairings(1)), [*ramp, *ramp[::-1, ::-1]])
    assert augmented(pictures[0], 0, [0]) is pictures[0]
    top = augmented(pictures[0], 2, [0])[:225]
    assert (top.mean(), top.std()) == pytest.approx((100, 3), abs=0.1)
