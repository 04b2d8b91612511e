"""A set of pictures as thumbnails, with their names and tags."""

from functools import lru_cache, partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeySequence, QPixmap, QShortcut
from PySide6.QtWidgets import QLabel, QMenu, QWidget

from puzzlebox.core.project import picture_sets, pictures, stimuli
from puzzlebox.core.publish.figures.sources import StimuliSource
from puzzlebox.core.publish.picture_folder import write_pictures
from puzzlebox.core.stimuli.pictures.sets import PictureEntry, PictureSet
from puzzlebox.gui.common import dialogs
from puzzlebox.gui.common.dialogs import guarded
from puzzlebox.gui.common.figure_menu import figure_entries
from puzzlebox.gui.common.layouts import STRETCH, column, holder, row
from puzzlebox.gui.common.pictures import fitted
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.theme import SPACE
from puzzlebox.gui.common.waiting import with_progress
from puzzlebox.gui.common.widgets import (
    Action,
    Choice,
    Name,
    button,
    fill_menu,
    label,
    menu_button,
    more_button,
    search_box,
)
from puzzlebox.gui.stimuli.adding_pictures import PictureAdder
from puzzlebox.gui.stimuli.cue_table import CueTable
from puzzlebox.gui.stimuli.discrimination_dialog import DiscriminationDialog
from puzzlebox.gui.stimuli.thumbnails import Thumbnails
from puzzlebox.models.base.units import count_text

HELP = (
    "Names and tags are for you: no subject is told them. Ctrl or Shift selects several pictures, "
    "and a right click acts on them."
)
SIDE_WIDTH, LARGE = 380, 260
MOST_TAGS_OFFERED = 20


class PicturePage(QWidget):
    def __init__(self, study: Study) -> None:
        super().__init__()
        self.study = study
        self.set_id = 0
        self.pictures = PictureSet()
        self.entries: list[PictureEntry] = []  # on show
        self.name = Name(lambda name: stimuli.rename_set(study.editor, self.set_id, name))
        self.search, self.tag = search_box("Search names and tags"), Choice("Show")
        self.tag.setMinimumWidth(180)
        self.search.textChanged.connect(self._find)
        self.tag.on_change(self._find)
        self.count = label(role="muted")
        thumbnail = lru_cache(500)(partial(pictures.thumbnail, study.project))
        self.view = Thumbnails(
            "Pictures", QSize(140, 152), lambda n: thumbnail(self.entries[n].picture.sha256)
        )
        self.view.setWrapping(True)
        self.view.setSelectionMode(Thumbnails.SelectionMode.ExtendedSelection)
        self.view.selectionModel().selectionChanged.connect(guarded(self._show_selection))
        self.view.doubleClicked.connect(guarded(self._rename))
        self.menu = QMenu(self)
        self.view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.view.customContextMenuRequested.connect(
            lambda at: self.menu.popup(self.view.mapToGlobal(at))
        )
        delete = QShortcut(
            QKeySequence("Del"), self.view, context=Qt.ShortcutContext.WidgetShortcut
        )
        delete.activated.connect(guarded(self._remove))
        self.acting = menu_button("Selected pictures", {})
        self.acting.setMenu(self.menu)
        self.large, self.about, self.cues = QLabel(), label(wrap=True), CueTable()
        self.large.setAlignment(Qt.AlignmentFlag.AlignCenter)
        side = holder(column(self.large, self.about, STRETCH, self.cues))
        side.setFixedWidth(SIDE_WIDTH)
        self.use = button("Make an experiment", self._experiment, role="primary")
        self.figure = menu_button("Figure", {})
        self.figure.menu().aboutToShow.connect(self._offer_figures)
        self.setLayout(
            column(
                row((self.name, 1), self._adding(), self.figure, self.use, self._more()),
                row((self.search, 1), self.tag, self.acting, self.count),
                (row((self.view, 1), side, spacing=2 * SPACE), 1),
                label(HELP, "help", wrap=True),
                margin=2 * SPACE,
            )
        )

    def _adding(self) -> QWidget:
        ways: dict[str, Action] = {
            "Picture files…": lambda: self._adder.browse_files(),
            "A folder of pictures…": lambda: self._adder.browse_folder(),
            "Shapes or dots…": lambda: self._adder.make(),
        }
        return menu_button("Add pictures", ways, "plus")

    def _more(self) -> QWidget:
        return more_button(
            "More actions",
            {"Export as picture files…": self._export, "Delete the set…": self._delete},
        )

    @property
    def _adder(self) -> PictureAdder:
        return PictureAdder(self, self.study, self.set_id)

    def show_set(self, set_id: int, name: str) -> None:
        is_another = set_id != self.set_id
        self.set_id, self.pictures = set_id, picture_sets.load(self.study.project, name)
        self.name.show_name(name)
        self.tag.offer({"": "All pictures"} | {tag: f"Tagged {tag}" for tag in self.pictures.tags})
        if is_another:
            self.view.clearSelection()
            self.tag.select("")
            self.search.clear()
        self.use.setEnabled(len(self.pictures.selected()) > 1)
        self._find()

    def _find(self) -> None:
        chosen = {entry.name for entry in self.selected()}
        words, tag = self.search.text().strip().casefold(), self.tag.value
        captions = {
            entry: f"{entry.name}\n{', '.join(entry.tags)}"
            for entry in self.pictures.entries
            if not tag or tag in entry.tags
        }
        self.entries = [entry for entry, text in captions.items() if words in text.casefold()]
        self.view.show_captions([captions[entry] for entry in self.entries])
        self.view.select_rows(n for n, entry in enumerate(self.entries) if entry.name in chosen)
        self.cues.show_pictures(self.entries)
        self._show_selection()

    def selected(self) -> list[PictureEntry]:
        return [self.entries[n] for n in self.view.selected_rows()]

    def _show_selection(self) -> None:
        chosen, total = self.selected(), len(self.pictures.entries)
        counted = f"{len(self.entries):,} of " if len(self.entries) < total else ""
        counted += count_text(total, "picture")
        self.count.setText(f"{counted}, {len(chosen):,} selected" if chosen else counted)
        self.acting.setEnabled(bool(chosen))
        fill_menu(self.menu, self._actions(chosen) if chosen else {})
        self.large.clear()
        self.about.setText("" if total else "This set is empty. Use Add pictures.")
        for entry in (chosen or self.entries)[:1]:
            image = fitted(
                self.study.project, entry.picture, SIDE_WIDTH - 2, LARGE, self.devicePixelRatioF()
            )
            self.large.setPixmap(QPixmap.fromImage(image))
            self.about.setText(_facts(entry))

    def _actions(self, chosen: list[PictureEntry]) -> dict[str, Action]:
        names = {entry.name for entry in chosen}
        retag = partial(picture_sets.retag, self.study.editor, self.set_id, names)
        tags = PictureSet(tuple(chosen)).tags[:MOST_TAGS_OFFERED]
        return {
            "Add a tag…": self._add_tag,
            **{f"Take off the tag “{tag}”": partial(retag, remove=tag) for tag in tags},
            **({"Rename…": self._rename} if len(chosen) == 1 else {}),
            "Remove from the set": self._remove,
        }

    def _add_tag(self) -> None:
        names = {entry.name for entry in self.selected()}
        if tags := dialogs.ask_text(
            self, "Add a tag", "The tag, or several with commas between them"
        ):
            picture_sets.retag(self.study.editor, self.set_id, names, add=tags)

    def _rename(self) -> None:
        for entry in self.selected()[:1]:
            name = dialogs.ask_text(self, "Rename the picture", "Its name", entry.name)
            if name is not None:
                picture_sets.rename_picture(self.study.editor, self.set_id, entry.name, name)

    def _remove(self) -> None:
        names = {entry.name for entry in self.selected()}
        picture_sets.remove_pictures(self.study.editor, self.set_id, names)

    def _experiment(self) -> None:
        DiscriminationDialog(self, self.study, self.name.text(), self.pictures).open()

    def _offer_figures(self) -> None:
        source = StimuliSource(set_id=self.set_id, tags=self.pictures.categories)
        fill_menu(self.figure.menu(), figure_entries(self.study, source))

    def _export(self) -> None:
        name = self.name.text()
        if parent := dialogs.choose_folder(self, "Where should the folder of pictures go?"):
            work = self.study.elsewhere(
                lambda project, on: write_pictures(project, name, parent, on)
            )
            self.study.saved.emit(with_progress(self, "Exporting", work))

    def _delete(self) -> None:
        question = (
            f"Delete “{self.name.text()}” and its {count_text(len(self.pictures.entries), 'picture')}? "
            "Runs that used it keep their own copy."
        )
        if dialogs.ask(self, question, "Delete"):
            stimuli.delete_set(self.study.editor, self.set_id)


def _facts(entry: PictureEntry) -> str:
    lines = [entry.name, f"Tags: {', '.join(entry.tags) or 'none'}", f"File: {entry.file}"]
    if entry.features.keys() >= {"area", "brightness"}:
        area, brightness = entry.features["area"], entry.features["brightness"]
        lines.append(f"Total area {area:.1f}% of the picture, brightness {brightness:.0f}%")
    return "\n".join(lines)
