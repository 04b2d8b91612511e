"""A built design in words, for a Methods section."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from puzzlebox.core.paradigms.built import flow, rows
from puzzlebox.core.paradigms.built.measures import declared, places
from puzzlebox.core.paradigms.built.placeholders import names_in
from puzzlebox.core.paradigms.built.protocol import (
    COUNTERS,
    MeasureSettings,
    PhaseSettings,
    Protocol,
    RoleSettings,
)
from puzzlebox.core.paradigms.built.schedule import first_balanced
from puzzlebox.core.paradigms.built.trial_types import END, OutcomeSettings, Step, TrialType
from puzzlebox.core.paradigms.built.variables import listed_factors
from puzzlebox.core.paradigms.picture_choices import TOGETHER
from puzzlebox.core.stimuli.pictures.sets import NAMED, TAGGED
from puzzlebox.core.stimuli.sets import Stimuli
from puzzlebox.models.base.units import count_text

DRAWN = {
    "experiment": "drawn once for the whole experiment",
    "rotated": "drawn once, and rotated among these roles from session to session",
    "session": "drawn anew for each session",
    "block": "drawn anew for each block",
    "trial": "drawn anew for each trial",
    "step": "drawn anew each time it was shown",
}


def _listed(parts: Sequence[str], word: str = "and") -> str:
    return f"{', '.join(parts[:-1])} {word} {parts[-1]}" if len(parts) > 1 else "".join(parts)


def _quoted(text: str) -> str:
    return f"“{' / '.join(filter(None, map(str.strip, text.splitlines())))}”"


def _sentence(text: str) -> str:
    """A quotation that ends it may have a full stop of its own."""
    return text[0].upper() + text[1:] + ("" if text.endswith((".”", "?”", "!”")) else ".")


def procedure(protocol: Protocol, stimuli: Stimuli) -> str:
    sentences = list(_roles(protocol.roles))
    for number, phase in enumerate(protocol.phases, 1):
        if not phase.skipped:
            sentences += _phase(phase, stimuli)
        if any(
            group[-1] == number and protocol.given.keys() & group for group in protocol.repeats()
        ):
            sentences.append(_repeat(phase, protocol))
    if any(
        _gets_usual_feedback(place.step) and place.phase.has_feedback(place.trial_type)
        for place in places(protocol)
    ):
        sentences.append(
            f"Where there was feedback and no outcome is stated, it was {_quoted(protocol.right)} for a "
            f"right answer and {_quoted(protocol.wrong)} for a wrong one."
        )
    if any(place.trial_type.asks > 1 for place in places(protocol)):
        sentences.append("In the totals, each step that asked for a response counts as a trial.")
    if measures := declared(protocol):
        sentences.append(f"The main measure was {_measure(measures[0], protocol, stimuli)}.")
    return " ".join(sentences)


def _gets_usual_feedback(step: Step) -> bool:
    scored = (reply for reply in flow.replies(step) if reply.is_right is not None)
    return not step.otherwise and any(not flow.outcomes_after(step, reply) for reply in scored)


def _roles(roles: Sequence[RoleSettings]) -> Iterator[str]:
    alike = defaultdict(list)
    for role in roles:
        alike[role.pool, role.lasts].append(role)
    for ((source, set_name, selection), lasts), group in alike.items():
        names = _listed([f"{{{role.name}}}" for role in group])
        if group[0].is_chosen:
            rotated = (
                ", rotated among these roles from session to session" if lasts == "rotated" else ""
            )
            given = _listed(
                [
                    _quoted(role.selection.removeprefix(NAMED) if set_name else role.word)
                    for role in group
                ]
            )
            origin = f" from the picture set “{set_name}”" if set_name else ""
            yield f"{names} stood for {given}{origin}{rotated}."
        else:
            item = f"a word from “{set_name}”" if set_name else "a five-letter pseudoword"
            if source == "pictures":
                tagged = f" tagged “{selection.removeprefix(TAGGED)}”" if selection else ""
                item = f"a picture{tagged} from “{set_name}”"
            yield f"{names}{' each' if len(group) > 1 else ''} stood for {item}, {DRAWN[lasts]}."


def _phase(phase: PhaseSettings, stimuli: Stimuli) -> Iterator[str]:
    types = [one for one in phase.trial_types if one.count]
    size = count_text(sum(rows.block_size(one, stimuli) for one in types), "trial")
    if phase.blocks > 1:
        size = f"{phase.blocks:,} blocks of {size}"
    tells = any(phase.has_feedback(one) and one.tells for one in types)
    details = ["with feedback" if tells else "without feedback"]
    if len(types) > 1 or any(one.table for one in types):
        details.append("in a mixed order" if phase.order == "mixed" else "in a fixed order")
    if phase.order == "mixed" and phase.type_run:
        details.append(f"with at most {phase.type_run} of one type in a row")
    if phase.memory == "branches":
        details.append("each starting from the same history")
    yield (
        f"The phase “{phase.name}” had {'up to ' if phase.criterion != 'none' else ''}{size}, "
        f"{', '.join(details)}."
    )
    if phase.opening.strip():
        yield _sentence(f"It opened with {_quoted(phase.opening)}")
    for trial_type in types:
        yield from _trial_type(trial_type, phase, stimuli)
    if any(map(first_balanced, types)):
        limit = (
            f", with at most {phase.side_run} in a row in one position" if phase.side_run else ""
        )
        yield f"Unless stated, the options' positions were balanced{limit}."
    if phase.feedback and phase.corrections:
        yield f"After an error the trial was repeated, at most {count_text(phase.corrections, 'time')}."
    if phase.criterion != "none":
        reached = (
            f"{phase.share}% of a block"
            if phase.criterion == "block"
            else f"{phase.needed} of the last {phase.window} trials"
        )
        failing = "went on" if phase.on_failure == "go on" else "was given no more"
        yield (
            f"The phase ended once {reached} {'of every trial type ' if phase.each_type else ''}were "
            f"right; a subject that never met this {failing}."
        )


def _trial_type(trial_type: TrialType, phase: PhaseSettings, stimuli: Stimuli) -> Iterator[str]:
    size = rows.block_size(trial_type, stimuli)
    facts = [f"{size:,} in a block" if phase.blocks > 1 else count_text(size, "trial")]
    facts += [f"{tag.factor}: {tag.level}" for tag in trial_type.tags]
    if trial_type.probe:
        facts.append("a probe without feedback, which later trials did not see")
    opening = f"On “{trial_type.name}” ({'; '.join(facts)})"
    if len(trial_type.steps) > 1:
        yield f"{opening} there were {len(trial_type.steps)} steps."
    for number, step in enumerate(trial_type.steps, 1):
        where = f"At step {number}" if len(trial_type.steps) > 1 else opening
        yield _sentence(f"{where} the subject {_step(step)}")
        yield from map(_sentence, _consequences(step, phase.has_feedback(trial_type)))
    if trial_type.table:
        yield _table(trial_type, stimuli)


def _table(trial_type: TrialType, stimuli: Stimuli) -> str:
    items = rows.versions(trial_type, stimuli)
    text = f"It was filled from {count_text(sum(map(len, items)), 'row')} of the table “{trial_type.table}”"
    if trial_type.only_column:
        text += (
            f" (those where {trial_type.only_column} was {_listed(trial_type.only_levels, 'or')})"
        )
    if trial_type.dealt_by:
        text += (
            f", which were {len(items[0])} versions of each of "
            f"{count_text(len(items), 'item')}; a session got one version of an item, by Latin "
            "square"
        )
    if trial_type.picture_set:
        text += (
            f"; where a cell named a file, that picture from “{trial_type.picture_set}” was shown"
        )
    if trial_type.sample:
        text += f"; {trial_type.sample:,} were drawn at random for each session"
    return f"{text}."


def _step(step: Step) -> str:
    if step.response == "rating" and step.states_scale:
        return f"read {_quoted(f'{step.text} {step.scale_text}')} and {_response(step)}"
    if step.asks:
        return (
            f"read {_quoted(step.text)} and {_response(step)}"
            if step.text.strip()
            else _response(step)
        )
    times = "" if step.showings == 1 else f" {count_text(step.showings, 'time')}"
    return f"was shown {_quoted(step.text)}{times}"


def _consequences(step: Step, has_feedback: bool) -> Iterator[str]:
    yield from filter(None, (_outcome(outcome, step, has_feedback) for outcome in step.outcomes))
    if step.otherwise and has_feedback:
        yield f"{'otherwise ' if step.outcomes else ''}the feedback was {_quoted(step.otherwise)}"
    if step.then:
        unless = "failing that, " if any(outcome.then for outcome in step.outcomes) else "then "
        yield unless + (
            "the trial ended" if step.then == END else f"it went on to {step.then.lower()}"
        )


def _response(step: Step) -> str:
    if not step.is_choice:
        text = (
            "replied freely"
            if step.response == "text"
            else f"gave a number from {step.low} to {step.high}"
        )
        return f"{text}, of which {_quoted(step.answer)} was right" if step.is_scored else text
    options = [_quoted(one.text) + (f" ({one.name})" if one.name else "") for one in step.options]
    text = f"chose {_listed(options, 'or')}"
    if step.answered_by != "name":
        text += " by position"
        if step.layout == TOGETHER:
            text += " (any pictures among them were drawn into one, with their labels)"
    if step.order != "balanced":
        text += ", always in that order" if step.order == "fixed" else ", which were not listed"
    if names_in(step.right):
        return f"{text}, of which the one in the column {step.right.strip('{}')} was right"
    return f"{text}, of which {step.right} was right" if step.right else text


def _outcome(outcome: OutcomeSettings, step: Step, has_feedback: bool) -> str:
    events = [_quoted(outcome.feedback)] if outcome.feedback and has_feedback else []
    if outcome.points:
        events.append(f"{outcome.points:g} point{'' if abs(outcome.points) == 1 else 's'}")
    if outcome.then:
        events.append("the end of the trial" if outcome.then == END else outcome.then.lower())
    if not events:
        return ""
    chance = "" if outcome.probability == 1 else f" with probability {outcome.probability:g}"
    cause = outcome.response_text if step.asks else "it"
    if outcome.after in step.option_ids:
        cause = f"choosing {cause}"
    return f"{cause} was followed by {_listed(events)}{chance}"


def phase_note(protocol: Protocol, name: str) -> str:
    """The chances of its rewards, where they are few enough to list."""
    chances = {
        f"{outcome.probability:.0%} after {outcome.response_text}": None
        for phase in protocol.given.values()
        if phase.name == name
        for trial_type in phase.trial_types
        for step in trial_type.steps
        for outcome in step.outcomes
        if step.asks and outcome.reward and outcome.probability < 1
    }
    return f"Chance of reward: {', '.join(chances)}" if 0 < len(chances) <= 4 else ""


def _repeat(last: PhaseSettings, protocol: Protocol) -> str:
    [group] = (one for one in protocol.repeats() if protocol.phases[one[-1] - 1] is last)
    names = [f"“{protocol.given[number].name}”" for number in group if number in protocol.given]
    what = f"{_listed(names)} {'were' if len(names) > 1 else 'was'}"
    roles = [f"{{{role.name}}}" for role in protocol.roles if role.name in last.roles]
    swaps = [f"{one} and {other}" for one, other in zip(roles[::2], roles[1::2], strict=False)]
    between = {
        "keep": "",
        "redraw": f", with new items for {_listed(roles)} between one time and the next",
        "swap": f", swapping the items of {_listed(swaps)} between one time and the next",
    }
    text = f"{what} given {count_text(last.times, 'time')} in all{between[last.between]}."
    if last.between != "keep" and last is not protocol.phases[-1]:
        text += " Afterwards the roles kept their last items."
    return text


def _measure(measure: MeasureSettings, protocol: Protocol, stimuli: Stimuli) -> str:
    what = measure.label("kind").replace("an option", measure.option or "the right option")
    only = [f"in {_listed(list(map(_quoted, measure.phases)))}"] if measure.phases else []
    if measure.trial_types:
        only.append(f"on {_listed(list(map(_quoted, measure.trial_types)))}")
    factors = listed_factors(protocol, stimuli)
    only += [
        f"where {factors[one.factor].label.lower()} was {_listed(one.levels, 'or')}"
        for one in measure.restrictions
    ]
    if measure.counter:
        only.append(
            f"where the {COUNTERS[measure.counter].lower()} was from {measure.first} to "
            f"{measure.last or 'the last'}"
        )
    if measure.step:
        only.append(f"at step {measure.step}")
    return " ".join([what, *only])
