import gzip

import numpy as np
import pytest
from helpers import write
from PIL import ExifTags, Image

from groundmt.corpus.pictures.files import open_picture
from groundmt.corpus.pictures.folders import PictureFolders, require_pictures
from groundmt.corpus.pictures.manifest import list_pictures
from groundmt.runtime import InputError
from groundmt.storage.schemas.pictures import PICTURES


def upright():
    """Black at the top left, white elsewhere."""
    picture = Image.new("RGB", (32, 16), "white")
    picture.paste("black", (0, 0, 8, 8))
    return picture


def transparent(path):
    picture = Image.new("RGBA", (32, 16), (9, 9, 9, 0))
    picture.paste((0, 0, 0, 255), (0, 0, 8, 8))
    picture.save(path, "PNG")


def rotated(path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    upright().rotate(90, expand=True).save(path, "JPEG", exif=exif)


def sixteen_bits(path):
    Image.fromarray(np.asarray(upright().convert("L")).astype(np.uint16) * 255 + 300).save(
        path, "PNG"
    )


@pytest.mark.parametrize(
    "save",
    [
        lambda path: upright().convert("L").save(path, "PNG"),
        lambda path: upright().convert("P").save(path, "GIF"),
        lambda path: upright().convert("CMYK").save(path, "JPEG"),
        transparent,
        rotated,
        sixteen_bits,
    ],
)
def test_any_picture_opens_as_the_upright_rgb_one(tmp_path, save):
    save(tmp_path / "picture")
    np.testing.assert_allclose(
        open_picture(tmp_path / "picture"), np.asarray(upright(), int), atol=3
    )


def test_a_picture_past_the_limit_is_refused(tmp_path):
    Image.new("1", (9000, 9000)).save(tmp_path / "huge.png")
    with pytest.raises(InputError, match="limit of 80,000,000 pixels"):
        open_picture(tmp_path / "huge.png")


def test_the_manifest_finds_pictures_and_names_every_bad_one(tmp_path):
    folder = tmp_path / "photos"
    for name in ("a.jpg", "2014/b.jpg", "x/twin.jpg", "y/twin.jpg"):
        upright().save(write(folder / name, b""))
    upright().rotate(180).save(folder / "y/twin.jpg")
    write(folder / "cut.jpg", (folder / "a.jpg").read_bytes()[:-20])
    names = write(
        tmp_path / "list", "a.jpg#367178\r\nb.jpg\r\ncut.jpg\r\ngone.jpg\r\ntwin.jpg\r\nx/twin.jpg"
    )

    with pytest.raises(
        InputError, match=r"(?s)cut\.jpg.*gone\.jpg.*twin\.jpg.*3 of 6.*missing: drop"
    ):
        list_pictures(tmp_path / "manifest", "val", [folder], "error", names)
    list_pictures(tmp_path / "manifest", "val", [folder], "drop", names)
    found = {row.image: row.file for row in PICTURES.read(tmp_path / "manifest") if row.file}
    assert found == {"a.jpg": "a.jpg", "b.jpg": "2014/b.jpg", "x/twin.jpg": "x/twin.jpg"}


def test_a_name_needs_no_suffix_may_have_equal_copies_and_may_carry_a_box(tmp_path):
    for name in ("train.images/7.png", "dev.images/7.png"):
        upright().save(write(tmp_path / name, b""))
    names = write(tmp_path / "list", "7#xywh=4,-2,8,6\n7#xywh=40,0,5,5\n")
    list_pictures(tmp_path / "manifest", "val", [tmp_path], "blank", names)
    inside, outside = PICTURES.read(tmp_path / "manifest")
    assert outside.file is None
    assert (
        np.asarray(open_picture(tmp_path / inside.file))[..., 0].tolist()
        == [[0] * 4 + [255] * 4] * 4
    )


def test_postscript_is_not_run(tmp_path):
    upright().save(tmp_path / "a.jpg", "EPS")
    with pytest.raises(InputError, match="cannot identify"):
        open_picture(tmp_path / "a.jpg")


def test_a_set_without_any_picture_gets_one_line_that_says_where_to_get_them(tmp_path):
    names = write(tmp_path / "list", "b.jpg\na.jpg\n")
    message = r"^.* 2 pictures of news, such as a\.jpg, .*photos \(no such folder\)\. Ask us\..*$"
    with pytest.raises(InputError, match=message):
        list_pictures(
            tmp_path / "manifest", "news", [tmp_path / "photos"], "drop", names, "Ask us."
        )


def test_pictures_may_lie_in_several_folders_unless_two_of_one_name_differ(tmp_path):
    folders = [tmp_path / name for name in ("absent", "old", "new")]
    for name in ("old/a.png", "new/2017/b.png", "old/both.png", "new/both.png"):
        upright().save(write(tmp_path / name, b""))
    names = write(tmp_path / "list", "a.png\nb\nboth.png\n")
    list_pictures(tmp_path / "manifest", "val", folders, "error", names)
    files = [
        PictureFolders(folders).path_of(row.file) for row in PICTURES.read(tmp_path / "manifest")
    ]
    assert files == [tmp_path / name for name in ("old/a.png", "new/2017/b.png", "old/both.png")]

    upright().rotate(180).save(tmp_path / "new/both.png")
    with pytest.raises(InputError, match=r"both\.png could be any of .*old/both.*new/both"):
        list_pictures(tmp_path / "manifest", "val", folders, "error", names)


@pytest.mark.parametrize(
    "name", ["Sub\\Café.JPG", ".\\Sub\\Café.JPG", "sub/CAFÉ.jpg", "Sub/Cafe\u0301.JPG", "Sub/Café"]
)
def test_a_name_may_differ_in_slashes_case_unicode_form_or_suffix(tmp_path, name):
    file = write(tmp_path / "Sub/Café.JPG", b"")
    write(tmp_path / "Other/Café.JPG", b"")
    assert [found.path for found in PictureFolders([tmp_path]).files_named(name)] == [file]
    assert require_pictures([name], tmp_path) == {name: file}


def test_a_loose_name_is_found_only_if_one_file_fits(tmp_path):
    for name in ("x/a.png", "x/A.png"):
        write(tmp_path / name, b"")
    folders = PictureFolders([tmp_path])
    assert [len(folders.files_named(name)) for name in ("a", "x/A", "a.PNG", "y/a")] == [1, 1, 2, 0]
    with pytest.raises(InputError, match="could be any of"):
        require_pictures(["x/a.PNG"], tmp_path)


def test_an_empty_name_is_no_picture_and_falls_under_missing(tmp_path):
    upright().save(tmp_path / "a.png")
    names = write(tmp_path / "list.gz", gzip.compress("\ufeffa.png\r\n\r\n\r\na.png".encode()))
    with pytest.raises(InputError, match=r"(?s)2 sentences have no picture.* 2, 3.*missing: drop"):
        list_pictures(tmp_path / "manifest", "val", [tmp_path], "error", names)
    list_pictures(tmp_path / "manifest", "val", [tmp_path], "blank", names)
    assert [row.file for row in PICTURES.read(tmp_path / "manifest")] == [None, "a.png"]
