"""The Analysis section. It names only those methods that the results really used."""

from collections.abc import Iterator, Sequence

from puzzlebox.core.analysis import stats
from puzzlebox.core.analysis.cells import Cell
from puzzlebox.core.analysis.explore import model
from puzzlebox.core.analysis.explore.dataset import gather
from puzzlebox.core.analysis.explore.spec import ChartSpec
from puzzlebox.core.analysis.summary import summarise
from puzzlebox.core.analysis.wording import cell_name
from puzzlebox.core.trials.measures import CHANCE
from puzzlebox.core.trials.outcome import Status
from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.base.progress import OnProgress
from puzzlebox.models.base.units import some_text

MOST_CROSSED = 2
LIMITS = (
    "For a proportion, the standard error was taken to be at least what one changed answer would give, "
    "and near ceiling or floor an interval to reach at least as far as the exact binomial one."
)
TESTS = {
    "conservative": "A test that those limits decided is called conservative.",
    "exact binomial": "Where every score was 0 or 1, the test and the interval were exact binomial.",
    "sign-flip": "Scores that did not vary at all had a sign-flip test.",
}


def comparing_model(cells: Sequence[Cell], on_progress: OnProgress) -> model.Model | None:
    """Of the main measure, by subject and by the crossed settings or else the condition."""
    if len(cells) < 2:
        return None
    design = cells[0].run.design
    crossed = [f"condition_{path}" for path in design.factors] if cells[0].run.can_go_on else []
    if not 0 < len(crossed) <= MOST_CROSSED or design.controls:
        crossed = ["condition"]
    boxes = dict(zip(("x", "colour", "rows"), ["subject", *crossed], strict=False))
    try:
        return model.fit(
            gather(cells, ChartSpec.checked(boxes), on_progress), on_progress, apart=True
        )
    except PuzzleboxError:  # nothing is answered yet, as the results will say
        return None


def _of_the_measure(cells: Sequence[Cell]) -> Iterator[str]:
    for measure in {cell.measure.name: cell.measure for cell in cells}.values():
        own = [cell for cell in cells if cell.measure.name == measure.name]
        samples = [sample for cell in own if len(sample := cell.sample(measure))]
        units = " or ".join(dict.fromkeys(sample.unit for sample in samples)) or measure.unit_name
        where = (
            ""
            if len(own) == len(cells)
            else f" for {some_text(list(map(cell_name, own)), 6, '; ')}"
        )
        yield f"The main measure{where} was {measure.quantity}, with one score for each {units}."
        yield measure.definition
        if any(sample.crossed and sample.unit == "session" for sample in samples):
            yield "Items recurred between sessions, so errors were clustered by item as well as by session."
        if any(cell.unanswered(measure)[0] for cell in own):
            yield "Trials without an answer were left out of it."
    if not any(cell.trials["status"].ne(Status.ANSWERED).any() for cell in cells):
        yield "Every analysed trial was answered."


def _of_the_tests(cells: Sequence[Cell], with_further: bool) -> Iterator[str]:
    summaries = [summarise(cell)[: None if with_further else 1] for cell in cells]
    tests = [
        (one, one.test) for own in summaries for one in own if one.test and one.test.p is not None
    ]
    estimated = [one for own in summaries for one in own if one.estimate.interval]
    if any(one.measure.is_proportion and not one.estimate.exact for one in estimated):
        yield LIMITS
    if tests:
        against = (
            "chance" if all(one.measure.baseline == CHANCE for one, _ in tests) else "its baseline"
        )
        by_t = any(test.method in ("t", "conservative") for _, test in tests)
        yield f"Each mean was tested against {against}, two-sided{', with a t test' if by_t else ''}."
        if any(
            one.measure.is_proportion and test.verdict in ("equivalent", "inconclusive")
            for one, test in tests
        ):
            yield (
                "A proportion that did not differ was tested for equivalence within ±.10, with two "
                "one-sided tests."
            )
        yield from (
            text for method, text in TESTS.items() if any(t.method == method for _, t in tests)
        )
        if len(cells) > 1:
            yield "These tests were not corrected for the number of subjects or conditions."
    if any(one.p_holm is not None for one, _ in tests):
        yield (
            "In the table, tests of further measures have the correction of Holm (1979). A p value in "
            "the text is uncorrected unless it says otherwise."
        )
    if any(
        one.test and one.test.verdict == "equivalent" and one.test.p is None for one in estimated
    ):
        yield "A mean that was exactly at chance in every session has no p value."
    if any(one.test is stats.WITHHELD for own in summaries for one in own):
        yield "A verdict was withheld where the scores could not be interpreted, as the results explain."


def _of_the_model(fitted: model.Model | None) -> Iterator[str]:
    if not (fitted and fitted.effects):
        return
    if fitted.kind in ("binomial", "linear"):
        yield (
            f"Means were compared in {model.NAMES[fitted.kind]}, in which each effect that was "
            "repeated could differ between the units that repeated it (Barr, 2013), by Wald F tests."
        )
    yield from fitted.remarks
    if any(effect.epsilon < 1 for effect in fitted.effects):
        yield "Where ε is given, p has the correction of Greenhouse and Geisser (1959)."


def analysis_text(cells: Sequence[Cell], fitted: model.Model | None, with_further: bool) -> str:
    """`with_further` if the results give other measures than the main one."""
    sentences = (
        *_of_the_measure(cells),
        *_of_the_tests(cells, with_further),
        *_of_the_model(fitted),
    )
    return " ".join(dict.fromkeys(filter(None, sentences)))
