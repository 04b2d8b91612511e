"""Pictures as people really save them, sets of them, and where they go with a study."""

import json
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageChops, ImageCms, ImageOps, PngImagePlugin
from support import lab
from support.importing import import_experiment
from support.pictures import disc, discrimination, folder_of_discs, import_set, opened
from support.processes import cli

from puzzlebox.core.imports.experiment_file import write_experiment
from puzzlebox.core.imports.picture_import import import_files
from puzzlebox.core.project import experiments, picture_sets, pictures, runs, stimuli
from puzzlebox.core.project.editing import Editor
from puzzlebox.core.project.file import Project
from puzzlebox.core.publish.picture_folder import write_pictures
from puzzlebox.core.running import study
from puzzlebox.core.stimuli.pictures import folders, reading
from puzzlebox.core.stimuli.pictures.folders import picture_files
from puzzlebox.core.stimuli.pictures.reading import read_stimulus
from puzzlebox.core.stimuli.pictures.sets import PictureEntry, PictureSet
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.protocol.content import Picture

CLEAN = disc((200, 30, 30), (90, 60))
CLEAN.paste((0, 0, 0), (0, 20, 12, 32))  # so that it has a right way up


def stimulus(tmp_path, image, name, **options):
    image.save(tmp_path / name, **options)
    return read_stimulus((tmp_path / name).read_bytes(), name)


def turned(orientation):
    exif = Image.Exif()
    exif[0x0112], exif[0x010E] = orientation, "the rewarded one"
    return exif


def transparent():
    image = CLEAN.convert("RGBA")
    image.putdata([(0, 0, 0, 0) if p[:3] == (255,) * 3 else p for p in image.get_flattened_data()])
    return image


def keyed():
    image = Image.new("RGB", CLEAN.size, (0, 255, 0))
    image.paste(CLEAN, mask=transparent())
    return image


def with_a_comment():
    info = PngImagePlugin.PngInfo()
    info.add_text("Title", "the rewarded one")
    return info


SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


@pytest.mark.parametrize(
    ("image", "name", "options"),
    [
        (CLEAN, "a.tiff", {"compression": "tiff_lzw"}),
        (CLEAN, "a.webp", {"lossless": True}),
        (CLEAN, "a.png", {"pnginfo": with_a_comment(), "dpi": (300, 300)}),
        (CLEAN, "a.png", {"icc_profile": SRGB}),
        (CLEAN, "a.png", {"icc_profile": b"damaged"}),
        (CLEAN, "wrongly named.jpg", {"format": "PNG"}),
        (CLEAN.quantize(), "palette.png", {}),
        (CLEAN.convert("CMYK"), "print.tif", {}),
        (transparent(), "clear.png", {}),
        (keyed(), "keyed.png", {"transparency": (0, 255, 0), "icc_profile": SRGB}),
        (CLEAN.transpose(Image.Transpose.ROTATE_90), "sideways.png", {"exif": turned(6)}),
        (CLEAN.transpose(Image.Transpose.ROTATE_180), "upside down.tif", {"exif": turned(3)}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_however_a_picture_is_saved_it_is_the_same_stimulus(tmp_path, image, name, options):
    assert stimulus(tmp_path, image, name, **options) == stimulus(tmp_path, CLEAN, "clean.png")


def test_a_photo_is_turned_and_made_smaller_and_loses_its_description(tmp_path):
    large = CLEAN.resize((3000, 2000)).transpose(Image.Transpose.ROTATE_90)
    kept = stimulus(tmp_path, large, "IMG_1.JPG", exif=turned(6), comment="the rewarded one").data
    assert opened(kept).size == (1024, 683)
    assert max(opened(kept).getpixel((40, 300))) < 30
    assert b"rewarded" not in kept


@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_is_honoured_though_another_tag_is_faulty(tmp_path, orientation):
    exif = turned(orientation)
    exif[0x0131] = "a camera"
    CLEAN.save(tmp_path / "sound.png", exif=exif)
    faulty = exif.tobytes().replace(
        b"\x01\x31\x00\x02", b"\x01\x1a\x00\x02"
    )  # a resolution, as text
    assert faulty != exif.tobytes()
    kept = stimulus(tmp_path, CLEAN, "faulty.png", exif=faulty)
    assert (
        opened(kept.data).tobytes()
        == ImageOps.exif_transpose(Image.open(tmp_path / "sound.png")).tobytes()
    )


def test_sixteen_bits_are_scaled_and_thirty_two_refused(tmp_path):
    deep = stimulus(tmp_path, Image.new("I;16", (8, 8), 32896), "deep.tif")
    assert opened(deep.data).getpixel((0, 0)) == (128, 128, 128)
    with pytest.raises(PuzzleboxError, match="32-bit"):
        stimulus(tmp_path, Image.new("F", (8, 8), 0.5), "float.tif")


def test_area_and_brightness_are_measured_on_any_background(tmp_path):
    image = Image.new("RGB", (100, 100), "white")
    image.paste("black", (10, 10, 60, 50))
    assert stimulus(tmp_path, image, "a.png").features == {"area": 20, "brightness": 80}
    assert stimulus(tmp_path, ImageChops.invert(image), "b.png").features == {
        "area": 20,
        "brightness": 20,
    }


@given(st.integers(0, 400), st.binary(min_size=1, max_size=4))
def test_a_damaged_picture_is_read_or_refused_by_name(place, damage):
    data = reading.as_png(CLEAN)
    for broken in (data[:place], data[:place] + damage + data[place + len(damage) :]):
        try:
            found = read_stimulus(broken, "x.png").data
        except PuzzleboxError as error:
            found = str(error).encode()
        assert found.startswith((b"x.png", b"\x89PNG"))


def test_a_folder_gives_names_and_tags_and_names_what_it_cannot_read(project, tmp_path):
    folder = folder_of_discs(tmp_path)
    for name in ("disc 10.png", "disc 2.PNG", "warm/navy.png"):
        disc((len(name), 0, 0)).save(folder / name)
    (folder / "copy.png").write_bytes((folder / "disc 10.png").read_bytes())
    Image.new("RGBA", (9, 9), (255, 255, 255, 9)).save(folder / "ghost.png")
    for name in ("broken.png", "phone.heic", "._disc 2.PNG", "Thumbs.db", "notes.txt"):
        (folder / name).write_bytes(b"not a picture")
    imported = import_files(project, picture_files([folder]))
    assert [(one.name, *one.tags) for one in imported.entries] == [
        ("cold/navy", "cold"), ("teal", "cold"), ("copy",), ("disc 2",), ("disc 10",), ("ghost",),
        ("amber", "warm"), ("warm/navy", "warm"), ("scarlet", "warm"),
    ]  # fmt: skip
    assert [failure.split()[0] for failure in imported.failures] == ["broken.png", "phone.heic"]
    assert "ghost.png is all one colour" in imported.warnings[0]
    assert imported.warnings[1] == "disc 10.png is the same picture as copy.png."
    assert project.value("select count(*) from pictures") == 8


def test_the_limits_are_stated(editor, tmp_path, monkeypatch):
    folder = folder_of_discs(tmp_path)
    monkeypatch.setattr(reading, "MOST_PIXELS", 1000)
    with pytest.raises(PuzzleboxError, match="megapixels"):
        import_set(editor, folder)
    monkeypatch.undo()
    monkeypatch.setattr(picture_sets, "LARGEST_SET_MB", 0.001)
    with pytest.raises(PuzzleboxError, match="MB of pictures"):
        import_set(editor, folder)
    for number in range(folders.MOST_PICTURES):
        (folder / f"{number}.png").touch()
    with pytest.raises(PuzzleboxError, match="at most 5,000 pictures"):
        picture_files([folder])
    assert not picture_sets.sizes(editor.project)


def test_a_cell_finds_its_file_as_any_system_would_write_it():
    files = ("cats/1.png", "dogs/1.png", "café.jpg", "1.png", "cats/2.png", "dogs/2.png")
    whole = PictureSet(tuple(PictureEntry(file, Picture(file), file=file) for file in files))
    for cell, file in {
        "C:\\Lab\\stimuli\\Cats\\1.PNG": "cats/1.png",
        "./images/dogs/1.png ": "dogs/1.png",
        "1.png": "1.png",
        unicodedata.normalize("NFD", "photos/Café.jpg"): "café.jpg",
    }.items():
        assert whole.named_by(cell).file == file
    with pytest.raises(PuzzleboxError, match=r"could be any of cats/2\.png, dogs/2\.png"):
        whole.named_by("2.png")
    with pytest.raises(PuzzleboxError, match=r"no picture from a file “birds/2\.png”"):
        whole.named_by("birds/2.png")
    whole.check_names(["café.jpg", "photos/café.jpg", "cats/1.png", "dogs/1.png"])
    with pytest.raises(PuzzleboxError, match="would show the same picture"):
        whole.check_names(["owls/café.jpg", "ducks/café.jpg"])


def test_a_run_keeps_its_pictures_and_a_copy_drops_those_that_nothing_uses(
    project, editor, tmp_path
):
    run_id = lab.queue(project, discrimination(editor, tmp_path), "random")
    disc((1, 2, 3)).save(tmp_path / "unused.png")
    import_files(project, picture_files([tmp_path / "unused.png"]))
    [set_id] = picture_sets.sizes(project)
    stimuli.delete_set(editor, set_id)
    pictures.save_tidy_copy(project, tmp_path / "copy.puzzlebox")
    with Project(tmp_path / "copy.puzzlebox") as copy:
        assert copy.value("select count(*) from pictures") == 4
        assert copy.value("select count(*) from thumbnails") == 4
        assert lab.finish(copy, run_id).state == "finished"
        for entry in (
            runs.frozen_design(copy, runs.get(copy, run_id)).stimuli.pictures["Discs"].entries
        ):
            assert pictures.image_of(copy, entry.picture).size == (96, 96)


def test_pictures_go_with_an_experiment_file(project, editor, tmp_path):
    sent = experiments.add(editor, "Discs", "", discrimination(editor, tmp_path))
    write_experiment(project, sent, file := tmp_path / "sent.experiment")
    with Project.create(tmp_path / "other.puzzlebox") as other:
        stimuli.add_picture_set(Editor(other), "Discs")
        received = import_experiment(Editor(other), file)
        assert received.design.sets_used() == {("pictures", "Discs 2")}
        assert picture_sets.load(other, "Discs 2") == picture_sets.load(project, "Discs")
        for entry in picture_sets.load(other, "Discs 2").entries:
            assert pictures.file_of(other, entry.picture) == pictures.file_of(
                project, entry.picture
            )
            assert pictures.thumbnail(other, entry.picture.sha256)
        content = json.loads(file.read_text())
        one, another, *_ = content["files"]
        content["files"][one] = content["files"][another]
        file.write_text(json.dumps(content))
        with pytest.raises(PuzzleboxError, match="the picture “navy” is damaged"):
            import_experiment(Editor(other), file)
        assert len(experiments.all_experiments(other)) == 1


def test_edits_of_a_set_can_be_undone_and_roles_follow_a_rename(project, editor, tmp_path):
    design = discrimination(editor, tmp_path).with_value("roles.1.selection", "name: navy")
    experiments.add(editor, "Discs", "", design)
    [set_id], before = picture_sets.sizes(project), picture_sets.load(project, "Discs")
    picture_sets.rename_picture(editor, set_id, "navy", "midnight")
    picture_sets.retag(editor, set_id, {"midnight", "amber"}, add="dark, test", remove="cold")
    picture_sets.remove_pictures(editor, set_id, {"teal"})
    [experiment] = experiments.all_experiments(project)
    assert experiment.design.locate("roles.1.selection").value == "name: midnight"
    found = {one.name: one.tags for one in picture_sets.load(project, "Discs").entries}
    assert found == {
        "midnight": ("dark", "test"),
        "amber": ("warm", "dark", "test"),
        "scarlet": ("warm",),
    }
    for _ in range(3):
        editor.undo()
    assert picture_sets.load(project, "Discs") == before


def test_an_exported_set_comes_back_as_the_same_pictures(project, editor, tmp_path):
    import_set(editor, folder_of_discs(tmp_path))
    folder = write_pictures(project, "Discs", tmp_path)
    import_set(editor, folder)
    first, second = (picture_sets.load(project, name).entries for name in ("Discs", "Discs 2"))
    assert {(e.name, e.picture) for e in first} == {(e.name, e.picture) for e in second}
    assert f"navy.png,navy,cold,{first[0].picture.sha256}" in (folder / "pictures.csv").read_text()


def test_the_command_line_imports_a_folder_and_the_pictures_that_a_table_names(tmp_path):
    folder = folder_of_discs(tmp_path)
    (folder / "cold" / "broken.png").write_text("no")
    table = tmp_path / "trials.csv"
    table.write_text("prompt,options,correct,image\nWarm?,yes|no,yes,Discs\\warm\\amber.png\n")
    done = cli("import", tmp_path / "s.puzzlebox", table, folder)
    assert "Imported “trials pictures”: 1 picture." in done.stdout
    assert "Imported “Discs”: 4 pictures." in done.stdout
    assert "cold/broken.png is not a PNG" in done.stderr


def test_two_tables_that_name_the_same_files_each_keep_their_own_pictures(tmp_path):
    for name, red in (("first", 10), ("second", 20), ("third", 10)):
        (tmp_path / name).mkdir()
        for number in (1, 2):
            disc((red, number, 0)).save(tmp_path / name / f"{number}.png")
        (tmp_path / name / f"{name}.csv").write_text(
            'prompt,options,correct\nWhich?,"1.png, 2.png",1.png\n'
        )
    cli("import", path := tmp_path / "s.puzzlebox", *sorted(tmp_path.glob("*/*.csv")))
    with Project(path) as project:
        assert list(picture_sets.sizes(project).values()) == [
            ("first pictures", 2),
            ("second pictures", 2),
        ]
        for table, own in (("first", "first"), ("second", "second"), ("third", "first")):
            design = study.add_for_set(Editor(project), "trials", table).design
            assert design.settings["picture_set"] == f"{own} pictures"


def test_only_a_plain_copy_passes_for_one(tmp_path):
    for name in ("a.png", "a.jpg"):
        assert reading.is_plain(stimulus(tmp_path, CLEAN, name, exif=turned(1)).data)
        assert not reading.is_plain((tmp_path / name).read_bytes())
