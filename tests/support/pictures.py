"""Folders of pictures, and designs that show them."""

import io

from PIL import Image, ImageDraw

from puzzlebox.core.design import ready_made
from puzzlebox.core.imports.picture_import import import_files
from puzzlebox.core.project import stimuli
from puzzlebox.core.stimuli.pictures.folders import picture_files

COLOURS = {
    "warm": {"scarlet": (220, 20, 20), "amber": (250, 140, 0)},
    "cold": {"navy": (10, 20, 160), "teal": (0, 140, 140)},
}
NAMES = {colour: name for group in COLOURS.values() for name, colour in group.items()}


def disc(colour, size=(96, 96)):
    image = Image.new("RGB", size, "white")
    ImageDraw.Draw(image).ellipse(
        (size[0] / 6, size[1] / 6, size[0] * 5 / 6, size[1] * 5 / 6), colour
    )
    return image


def folder_of_discs(parent, side=96):
    """Two subfolders of two discs each."""
    for group, colours in COLOURS.items():
        (parent / "Discs" / group).mkdir(parents=True)
        for name, colour in colours.items():
            disc(colour, (side, side)).save(parent / "Discs" / group / f"{name}.png")
    return parent / "Discs"


def import_set(editor, folder):
    imported = import_files(editor.project, picture_files([folder]))
    return stimuli.add_picture_set(editor, folder.name, imported.entries)


def discrimination(editor, parent, trials=4, layout="separate", sessions=1):
    """Cold discs are rewarded, and warm ones are not."""
    import_set(editor, folder_of_discs(parent))
    design = ready_made.discrimination("Discs", "tag: cold", "tag: warm", trials)
    design = design.with_value("phases.1.trial_types.1.steps.1.layout", layout)
    return design.changed(sessions=sessions)


def opened(data):
    return Image.open(io.BytesIO(data))


def name_of(data, across=0.5, down=0.5):
    """Of the disc at that place in a picture file."""
    image = opened(data)
    return NAMES[image.getpixel((int(across * image.width), int(down * image.height)))]
