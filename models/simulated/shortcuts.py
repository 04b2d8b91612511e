"""Rules that need no learning rate. Each names an option, or returns None where it must guess."""

from collections import defaultdict

from puzzlebox.models.subject import Request


def known_pairs(request: Request) -> dict[frozenset[str], str]:
    """Pair -> its winner, from the premises and from the latest feedback on each pair."""
    winners = {frozenset(premise): premise[0] for premise in request.shown.premises}
    for past in request.history:
        if past.rewarded is not None and past.choice is not None and len(past.options) == 2:
            other = past.options[1 - past.options.index(past.choice)]
            winners[frozenset(past.options)] = past.choice if past.rewarded else other
    return winners


def guess(request: Request) -> str | None:
    return None


def first_option(request: Request) -> str | None:
    return request.options[0]


def first_mentioned(request: Request) -> str | None:
    earlier = [option for past in request.history for option in past.options]
    return next((i for i in (*earlier, *request.shown.mentions) if i in request.options), None)


def end_anchor(request: Request) -> str | None:
    pairs = known_pairs(request)
    if remembered := pairs.get(frozenset(request.options)):
        return remembered
    won = set(pairs.values())
    lost = {item for pair, winner in pairs.items() for item in pair if item != winner}
    standing = {option: (option in won) - (option in lost) for option in request.options}
    best = [option for option in standing if standing[option] == max(standing.values())]
    return best[0] if len(best) == 1 else None


def logical(request: Request) -> str | None:
    pairs = known_pairs(request)
    if remembered := pairs.get(frozenset(request.options)):
        return remembered
    beats: dict[str, set[str]] = defaultdict(set)
    for pair, winner in pairs.items():
        beats[winner] |= pair - {winner}

    def below(item: str) -> set[str]:
        found, frontier = {item}, {item}
        while frontier := {lower for higher in frontier for lower in beats[higher]} - found:
            found |= frontier
        return found

    best = [option for option in request.options if below(option) >= set(request.options)]
    return best[0] if len(best) == 1 else None
