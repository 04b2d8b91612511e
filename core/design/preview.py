"""One session as a subject would get it, and how its trials are balanced."""

from collections import Counter
from dataclasses import dataclass

from puzzlebox.core.design.frozen import FrozenDesign
from puzzlebox.core.design.rehearsal import always_right, rehearse
from puzzlebox.models.protocol.subject import Message, Request


@dataclass(frozen=True)
class Preview:
    """One session as a subject who is always right would get it."""

    requests: list[Request]
    headings: list[str]
    balance: list[list[object]]

    def conversation(self, trial: int) -> list[Message]:
        request = self.requests[min(trial, len(self.requests)) - 1]
        prefix = request.responding.answer_prefix.strip()
        return request.messages() + (
            [{"role": "assistant", "content": f"{prefix} …"}] if prefix else []
        )


def preview(frozen: FrozenDesign, condition: str, session: int) -> Preview:
    played = list(rehearse(frozen, condition, session, always_right))
    requests, shown = [request for request, _ in played], [record.trial for _, record in played]
    if not shown[0].options:
        tasks = Counter(trial.factors["task_id"] for trial in shown)
        return Preview(requests, ["Task", "Trials"], [list(entry) for entry in tasks.items()])
    if "pair" not in shown[0].factors:
        kinds = frozen.design.kind.measures
        places = {
            m.title: [t.options.index(str(t.expected)) for t in shown if m.counts(t)] for m in kinds
        }
        counts = [
            [title, len(p), p.count(0), len(p) - p.count(0)] for title, p in places.items() if p
        ]
        return Preview(requests, ["Kind", "Trials", "Left", "Right"], counts)
    sides: dict[tuple[object, ...], Counter[object]] = {}
    for trial in shown:
        factors, loser = trial.factors, next(o for o in trial.options if o != trial.expected)
        key = factors.get("stage", 1), trial.phase, f"{factors['pair']}: {trial.expected} > {loser}"
        sides.setdefault(key, Counter())[factors["correct_side"]] += 1
    rows: list[list[object]] = [[*key[1:], n[1], n[2]] for key, n in sorted(sides.items())]
    return Preview(requests, ["Phase", "Pair", "Left", "Right"], rows)
