"""What a Methods section says of how a model's responses were obtained."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from puzzlebox.core.analysis.cells import Cell
from puzzlebox.core.project import runs, trials
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.packed import FORMAT
from puzzlebox.core.project.runs import Run
from puzzlebox.core.trials.formats import FormatKind
from puzzlebox.models.base.units import count_text, share_text
from puzzlebox.models.endpoint.spec import EndpointSpec
from puzzlebox.models.local.spec import LocalSpec
from puzzlebox.models.protocol.responding import Responding
from puzzlebox.models.protocol.spec import SubjectSpec


def _has_choices(cells: Sequence[Cell]) -> bool:
    return any(cell.has(FormatKind.CHOICE) for cell in cells)


def _is_scored(cell: Cell) -> bool:
    """Whether its choices were made by the options' probabilities."""
    return cell.has(FormatKind.CHOICE) and cell.responding.responses == "probability"


def has_written_choices(cells: Sequence[Cell]) -> bool:
    return not all(map(_is_scored, cells))


def has_written_answers(cells: Sequence[Cell]) -> bool:
    """Whether any trial asked for what cannot be chosen from options."""
    return any(cell.trials[FORMAT].ne(FormatKind.CHOICE).any() for cell in cells)


def _sampling(how: Responding, spec: SubjectSpec) -> str:
    text = f"at temperature {how.temperature:g} and top-p {how.top_p:g}"
    if isinstance(spec, EndpointSpec):
        if not spec.send_sampling:
            text = "with the server's own sampling settings"
        if spec.reasoning_effort:
            text += f", with reasoning effort “{spec.reasoning_effort}”"
        if not spec.send_seed:
            text += ", without a seed"
    return text


def _reading_out(run: Run, how: Responding, cells: Sequence[Cell]) -> Iterator[str]:
    written = f"were written freely {_sampling(how, run.spec)}, up to {how.max_tokens:,} tokens."
    if not any(map(_is_scored, cells)):
        yield f"Replies {written}"
        if how.constrained and _has_choices(cells):
            means = "a grammar" if isinstance(run.spec, LocalSpec) else "a JSON schema"
            yield f"On choices, {means} kept the reply to one of the options."
        return
    rule = "the likelier option"
    if how.temperature:
        rule = f"drawn from them at temperature {how.temperature:g}"
    yield (
        "The options' probabilities were computed and normalised over the options, and the "
        f"choice was {rule}."
    )
    if how.edition > 1:
        yield "A word's spellings in lower case, with a capital and in capitals were summed."
    if has_written_answers(cells):
        yield f"Replies other than choices {written}"


def _shares(cells: Sequence[Cell]) -> Iterator[str]:
    shares = [share for cell in cells if (share := cell.option_share(cell.measure)) is not None]
    if shares:
        span = " to ".join(dict.fromkeys(map(share_text, (min(shares), max(shares)))))
        by = ", depending on the condition" if " to " in span else ""
        yield f"On the main test the options held a median of {span} of the model's probability{by}."


def _server_defaults(how: Responding, sent: Collection[str]) -> Iterator[str]:
    if not how.temperature:
        return
    if {"top_k", "min_p"} <= set(sent):
        yield "The server was told to apply no top-k or min-p, but may have other defaults."
    else:
        yield (
            "The server may have added sampling settings of its own: llama-server's defaults are "
            "top-k 40 and min-p 0.05, and vLLM applies the model's generation_config.json."
        )


def _thinking(how: Responding, spec: SubjectSpec, was_told: bool) -> Iterator[str]:
    if how.enable_thinking is None or not was_told:
        yield f"Thinking was left to the {'model' if isinstance(spec, LocalSpec) else 'server'}."
    else:
        yield f"Thinking was switched {'on' if how.enable_thinking else 'off'}."
    if how.thought_tokens:
        yield f"A further {how.thought_tokens:,} tokens were allowed for it on each turn."


def _thoughts(project: Project, run: Run, was_off: bool) -> Iterator[str]:
    reasoned, cut_off = trials.count_thoughts(project, run.id)
    if reasoned:
        yield (
            f"There was reasoning on {count_text(reasoned, 'trial')}; it was kept, but neither "
            "scored nor shown to the model again."
        )
    elif not was_off:
        yield "No reply came with reasoning."
    if cut_off:
        yield f"On {cut_off:,} of them the thought reached its limit, and was ended for the model."


def _one_way(
    run: Run, how: Responding, cells: Sequence[Cell], sent: Collection[str], was_told: bool
) -> Iterator[str]:
    yield from _reading_out(run, how, cells)
    if how.answer_prefix:
        yield f"Each answer was started with “{how.answer_prefix}”."
    if how.practice:
        yield (
            "Each conversation opened with two unrelated practice choices, already answered in "
            "the format wanted."
        )
    if isinstance(run.spec, EndpointSpec):
        yield from _server_defaults(how, sent)
    yield from _thinking(how, run.spec, was_told)


def responses_text(project: Project, run: Run, cells: Sequence[Cell]) -> str:
    """What held in only some conditions is said of those."""
    if not isinstance(run.spec, LocalSpec | EndpointSpec):
        return ""
    launches = runs.launches(project, run.id)
    sent = {name for one in launches for name in one.conditions.get("parameters", ())}
    was_told = isinstance(run.spec, LocalSpec) or "chat_template_kwargs" in sent
    said_of = defaultdict(list)
    for cell in cells:
        alike = [other for other in cells if other.responding == cell.responding]
        for sentence in _one_way(run, cell.responding, alike, sent, was_told):
            said_of[sentence].append(f"“{cell.condition}”")
    sentences = [
        sentence
        if len(names) == len(cells)
        else f"In {', '.join(names)}, {sentence[0].lower()}{sentence[1:]}"
        for sentence, names in said_of.items()
    ]
    was_off = was_told and all(cell.responding.thinking == "off" for cell in cells)
    return " ".join([*sentences, *_shares(cells), *_thoughts(project, run, was_off)])
