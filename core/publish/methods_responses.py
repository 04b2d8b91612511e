"""What a Methods section says of how a model's responses were obtained."""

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


def is_scored(run: Run, cells: Sequence[Cell]) -> bool:
    """Whether its choices were made by the options' probabilities."""
    return _has_choices(cells) and run.design.responding.responses == "probability"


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


def _reading_out(run: Run, cells: Sequence[Cell]) -> Iterator[str]:
    how = run.design.responding
    written = f"were written freely {_sampling(how, run.spec)}, up to {how.max_tokens:,} tokens."
    if not is_scored(run, cells):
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


def _thinking(project: Project, run: Run, was_told: bool) -> Iterator[str]:
    how = run.design.responding
    if how.enable_thinking is None or not was_told:
        yield f"Thinking was left to the {'model' if isinstance(run.spec, LocalSpec) else 'server'}."
    else:
        yield f"Thinking was switched {'on' if how.enable_thinking else 'off'}."
    if how.thought_tokens:
        yield f"A further {how.thought_tokens:,} tokens were allowed for it on each turn."
    reasoned, cut_off = trials.count_thoughts(project, run.id)
    if reasoned:
        yield (
            f"There was reasoning on {count_text(reasoned, 'trial')}; it was kept, but neither "
            "scored nor shown to the model again."
        )
    elif how.thinking != "off" or not was_told:
        yield "No reply came with reasoning."
    if cut_off:
        yield f"On {cut_off:,} of them the thought reached its limit, and was ended for the model."


def responses_text(project: Project, run: Run, cells: Sequence[Cell]) -> str:
    how = run.design.responding
    if not isinstance(run.spec, LocalSpec | EndpointSpec):
        return ""
    sentences = [*_reading_out(run, cells), *_shares(cells)]
    if how.answer_prefix:
        sentences.append(f"Each answer was started with “{how.answer_prefix}”.")
    if how.practice:
        sentences.append(
            "Each conversation opened with two unrelated practice choices, already answered in "
            "the format wanted."
        )
    was_told = True
    if isinstance(run.spec, EndpointSpec):
        launches = runs.launches(project, run.id)
        sent = {name for one in launches for name in one.conditions.get("parameters", ())}
        sentences += _server_defaults(how, sent)
        was_told = "chat_template_kwargs" in sent
    return " ".join([*sentences, *_thinking(project, run, was_told)])
