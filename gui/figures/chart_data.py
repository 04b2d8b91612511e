"""Choose what a chart or a table is of: its view or its boxes, its runs and its conditions."""

from collections.abc import Callable, Collection, Hashable
from typing import Any

from PySide6.QtWidgets import QCheckBox, QWidget

from puzzlebox.core.analysis.explore.spec import ChartSpec
from puzzlebox.core.charts import views
from puzzlebox.core.project.runs import Run
from puzzlebox.core.publish.figures.kept import kept_charts
from puzzlebox.core.publish.figures.sources import BUILT, ChartSource
from puzzlebox.gui.common.dialogs import guarded
from puzzlebox.gui.common.layouts import column
from puzzlebox.gui.common.sidebar import Sidebar, SidebarItem, section
from puzzlebox.gui.common.study import Study
from puzzlebox.gui.common.widgets import Choice, captioned
from puzzlebox.gui.figures.drawing import Offers
from puzzlebox.gui.results.chart_boxes import ChartBoxes
from puzzlebox.models.base.errors import PuzzleboxError

OWN = "My own measure and factors"


def view_name(name: str) -> str:
    view = views.VIEWS.get(name)
    return f"{view.group}: {view.title}" if view else OWN


def usual_runs(study: Study) -> tuple[int, ...]:
    """Those of the experiment that was run last, without its pilots."""
    having = [run for run in study.runs if study.newest_trials.get(run.id)]
    if not having:
        raise PuzzleboxError("There are no results yet. Run an experiment first.")
    real = [run for run in having if not run.pilot] or having
    last = max(real, key=lambda run: run.id)
    return tuple(run.id for run in real if run.experiment == last.experiment)


def are_of_arc(study: Study, run_ids: Collection[int]) -> bool:
    return all(run.design.paradigm == "arc" for run in study.runs if run.id in run_ids)


class ChartData(QWidget):
    def __init__(
        self, study: Study, change: Callable[[ChartSource], object], of_tables: bool = False
    ) -> None:
        super().__init__()
        self.study, self._change, self.of_tables = study, change, of_tables
        self.source, self._offers = ChartSource(), Offers((), (), None)
        self.view = Choice("Table" if of_tables else "Chart")
        self.view.on_change(self._choose_view)
        self.boxes = ChartBoxes(is_narrow=True)
        self.boxes.changed.connect(lambda spec: self._edit(chart=spec))
        self.published = QCheckBox("Published values")
        self.published.clicked.connect(
            guarded(lambda: self._edit(published=self.published.isChecked()))
        )
        self.ticks = Sidebar("Runs and conditions")
        self.ticks.toggled.connect(lambda key: guarded(lambda: self._toggle(key))())
        self.ticks.heading_toggled.connect(
            lambda name: guarded(lambda: self._toggle_experiment(name))()
        )
        self._unfolded: set[str] = set()  # beside the experiments that have a run ticked
        self.ticks.heading_folded.connect(self._fold)
        self.setLayout(column(captioned(self.view), self.boxes, self.published, self.ticks))

    def show_source(self, source: ChartSource, offers: Offers) -> None:
        self.source, self._offers = source, offers
        names = [
            n for n in offers.views if (n in views.TABLES) == self.of_tables and n != "principles"
        ]
        choices: dict[Hashable, str] = {name: view_name(name) for name in (*names, source.view)}
        if not self.of_tables:
            choices[BUILT] = OWN
            choices |= {
                n: f"Kept: {name}" for n, (name, _) in kept_charts(self.study.project).items()
            }
        self.view.offer(choices)
        self.view.select(source.view)
        self.boxes.setVisible(offers.building is not None)
        if offers.building:
            self.boxes.show_building(offers.building, offers.cells)
        self.published.setVisible(
            source.view in views.VIEWS and views.VIEWS[source.view].has_published
        )
        self.published.setChecked(source.published)
        self._show_ticks()

    def _conditions(self, runs: tuple[int, ...]) -> list[str]:
        return list(dict.fromkeys(n for run in self.study.runs if run.id in runs for n in run.plan))

    def _show_ticks(self) -> None:
        source, by_experiment = self.source, dict[str, list[Run]]()
        for run in sorted(self.study.runs, key=lambda run: run.id):
            by_experiment.setdefault(run.experiment, []).append(run)
        conditions = [
            SidebarItem(
                ("condition", name), name, ticked=not source.conditions or name in source.conditions
            )
            for name in self._conditions(source.runs)
        ]
        entries = []
        for name, own in by_experiment.items():
            runs = [
                SidebarItem(("run", r.id), f"{r.label}, run {r.id}", ticked=r.id in source.runs)
                for r in own
            ]
            ticked = all(run.id in source.runs for run in own)
            is_folded = name not in self._unfolded and not any(one.ticked for one in runs)
            entries.append(SidebarItem(None, name, ticked=ticked, folded=is_folded))
            entries += [] if is_folded else runs
        self.ticks.show_entries(
            [*entries, *section("Conditions", conditions if conditions[1:] else [])]
        )
        rows = range(self.ticks.count())
        self.ticks.setFixedHeight(min(sum(map(self.ticks.sizeHintForRow, rows)) + 6, 900))

    def _fold(self, name: str) -> None:
        self._unfolded ^= {name}
        self._show_ticks()

    def _toggle_experiment(self, name: str) -> None:
        own = {run.id for run in self.study.runs if run.experiment == name}
        ticked = set(self.source.runs)
        self._set_runs(ticked - own if own <= ticked else ticked | own)

    def _edit(self, **changes: Any) -> None:
        self._change(self.source.changed(**changes))

    def _set_runs(self, ids: set[int]) -> None:
        """A condition that only the new runs have is ticked, and one that no run has is forgotten."""
        runs = tuple(sorted(ids))
        if not runs:
            raise PuzzleboxError("At least one run must stay ticked. Tick another first.")
        before, now = self._conditions(self.source.runs), self._conditions(runs)
        kept = [name for name in now if name in self.source.conditions or name not in before]
        self._edit(runs=runs, conditions=kept if self.source.conditions and kept != now else ())

    def _toggle(self, key: tuple[str, Any]) -> None:
        kind, value = key
        if kind == "run":
            self._set_runs(set(self.source.runs) ^ {value})
            return
        names = self._conditions(self.source.runs)
        ticked = [
            name for name in names if (name in (self.source.conditions or names)) != (name == value)
        ]
        if not ticked:
            raise PuzzleboxError("At least one condition must stay ticked. Tick another first.")
        self._edit(conditions=() if ticked == names else ticked)

    def built(self) -> ChartSource:
        """The nearest chart that the boxes can make."""
        cells = self._offers.cells
        spec = views.spec_of(self.source.view, cells) if cells else ChartSpec()
        return self.source.changed(view=BUILT, chart=spec, published=False)

    def _choose_view(self) -> None:
        chosen = self.view.value
        if isinstance(chosen, int):
            self._change(kept_charts(self.study.project)[chosen][1])
        elif chosen == BUILT:
            self._change(self.built())
        else:
            self._edit(view=chosen, chart=None)
