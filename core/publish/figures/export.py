"""Write a figure to a file, in the fonts and formats that journals ask for."""

from dataclasses import dataclass
from pathlib import Path

from puzzlebox.core.publish.figures.compose import Composition
from puzzlebox.core.publish.figures.page import paint
from puzzlebox.core.publish.figures.page.layout import lay_out
from puzzlebox.core.publish.figures.page.problems import check
from puzzlebox.core.publish.figures.style import FORMATS
from puzzlebox.core.publish.writers import Table, write_table
from puzzlebox.core.stimuli.files import replacing
from puzzlebox.models.base.errors import PuzzleboxError


@dataclass(frozen=True)
class Saved:
    width_mm: float
    height_mm: float
    font: str  # the one really used
    warnings: list[str]


def save_figure(composition: Composition, path: Path) -> Saved:
    file_format = path.suffix.lower().lstrip(".")
    if file_format == "tif":
        file_format = "tiff"
    if file_format not in FORMATS:
        endings = ", ".join(f".{name}" for name in FORMATS)
        raise PuzzleboxError(f"A figure's file name must end in one of: {endings}.")
    style, scene = composition.recipe.style, lay_out(composition)
    data = paint.as_file(scene, style.font, file_format, style.resolution)
    with replacing(path) as draft:
        draft.write_bytes(data)
    warnings = [problem.with_remedy for problem in check(composition, scene)]
    font = style.font if file_format == "svg" else scene.face.fonts[0]
    return Saved(scene.width, scene.height, font, warnings)


def write_companions(composition: Composition, figure: Path) -> None:
    """A draft caption and the plotted values, beside the figure's file."""
    with replacing(figure.with_name(f"{figure.stem} caption.txt")) as draft:
        draft.write_text(f"{composition.caption}\n", encoding="utf-8")
    if data := composition.data:
        write_table(Table.of(data), figure.with_name(f"{figure.stem} data.csv"))
