"""Where a model's layers go, and how much memory that takes, worked out before loading it."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from puzzlebox.models.base.errors import PuzzleboxError
from puzzlebox.models.library.header import Header
from puzzlebox.models.local.layers import cache_bytes_per_token, of_layer, state_bytes
from puzzlebox.models.local.layout import BATCH, Layout
from puzzlebox.models.local.spec import LocalSpec

OVERVIEW_ONLY = "idefics3"  # SmolVLM's kind of projector, which would cut any picture into 17
HEADROOM = 600e6  # what a card's driver and kernels take besides llama.cpp's buffers


@dataclass(frozen=True)
class Device:
    name: str
    description: str
    is_card: bool
    free: int
    total: int
    uses_main_memory: bool = False  # as a Mac's graphics do


@dataclass(frozen=True)
class Survey:
    devices: tuple[Device, ...]
    advice: str = ""  # what to do about a card that llama.cpp cannot use


@dataclass(frozen=True)
class Load:
    """What one device is expected to hold, in bytes."""

    device: Device
    layers: int
    weights: int
    context: int
    working: int
    beside: int = 0  # what other devices hold in the same memory

    @property
    def size(self) -> int:
        return self.weights + self.context + self.working

    @property
    def fits(self) -> bool:
        spare = HEADROOM if self.device.is_card and self.size else 0
        return self.size + self.beside + spare <= self.device.free


def card_shares(spec: LocalSpec, devices: Sequence[Device]) -> dict[Device, float]:
    """The cards that a subject will use, in llama.cpp's order."""
    if spec.placement == "cpu":
        return {}
    cards = [device for device in devices if device.is_card]
    for name in spec.shares.keys() - {card.name for card in cards}:
        raise PuzzleboxError(
            f"This subject is set to use the card {name}, which llama.cpp does not see on this "
            "computer. Choose its cards again on the Models tab, then start a new run."
        )
    shares = spec.shares or {card.name: max(card.free, 1) for card in cards}
    used = [card for card in cards if card.name in shares]
    return {card: shares[card.name] for card in used[: 1 if spec.placement == "one_card" else None]}


def assign_layers(header: Header, spec: LocalSpec, devices: Sequence[Device]) -> list[Device]:
    """The device of each layer and, last, of the output layer, by llama.cpp's own rule."""
    processor = next(device for device in devices if not device.is_card)
    shares, layers = card_shares(spec, devices), header.layers + 1
    offloaded = min(spec.gpu_layers or layers, layers) if shares else 0
    ends = [end / sum(shares.values()) for end in accumulate(shares.values())]
    cards = [list(shares)[bisect_right(ends, n / offloaded)] for n in range(offloaded)]
    return [processor] * (layers - offloaded) + cards


def estimate(
    header: Header, spec: LocalSpec, devices: Sequence[Device], layout: Layout | None = None
) -> list[Load]:
    """One entry for each device. With no layout, for one conversation of the longest length."""
    layout = layout or Layout(header.usable_context(spec.context))
    homes = assign_layers(header, spec, devices)
    cells = -(-layout.cells // 256) * 256  # llama.cpp pads its cache
    processor = next(device for device in devices if not device.is_card)
    weights = dict.fromkeys(devices, 0)
    for name, size in header.tensor_bytes.items():
        if block := re.match(r"blk\.(\d+)\.", name):
            weights[homes[min(int(block[1]), header.layers)]] += size
        else:
            weights[homes[-1] if name.startswith("output") else processor] += size
    if "output.weight" not in header.tensor_bytes and homes[-1].is_card:  # a copy of the input's
        weights[homes[-1]] += header.tensor_bytes.get("token_embd.weight", 0)
    eyes = next(iter(card_shares(spec, devices)), processor)  # where the projector goes
    loads = []
    for device in devices:
        layers = [n for n in range(header.layers) if homes[n] == device]
        cache = sum(
            cache_bytes_per_token(header, n) * cells + state_bytes(header, n) * layout.states
            for n in layers
        )
        working = _working_bytes(header, cells, homes[-1] == device) if device in homes else 0
        if working and len(set(homes) - {processor}) > 1 and processor not in homes:
            working += _pipeline_bytes(header, cells)
        cache *= layout.contexts
        working *= layout.batch * layout.contexts
        if header.projector and device == eyes:
            weights[device] += header.projector.size
            working += _projector_bytes(header.projector)
        loads.append(Load(device, homes.count(device), weights[device], cache, working))
    shared = sum(load.size for load in loads if load.device.uses_main_memory)
    return [replace(load, beside=shared) if load.device == processor else load for load in loads]


def preview(header: Header, spec: LocalSpec, devices: Sequence[Device]) -> list[Load]:
    """Like `estimate`, but with one run on each card every ticked card shows its own whole copy."""
    loads = {load.device.name: load for load in estimate(header, spec, devices)}
    if spec.placement == "one_card":
        for name in spec.shares:
            alone = estimate(header, spec.changed(shares={name: 1.0}), devices)
            loads[name] = next(load for load in alone if load.device.name == name)
    return list(loads.values())


def room_for(file_size: int, devices: Sequence[Device]) -> str:
    """Before a download there is no header to go by, so this allows a tenth more for the context."""
    needed = file_size * 1.1 + 0.3e9
    cards = [device.free - HEADROOM for device in devices if device.is_card]
    memory = sum(device.free for device in devices if not device.is_card)
    if cards and needed <= sum(cards):
        return "Fits on one card" if needed <= max(cards) else "Fits, split across the cards"
    apart = [d.free - HEADROOM for d in devices if d.is_card and not d.uses_main_memory]
    if needed <= memory + sum(max(card, 0) for card in apart):
        return "Fits only with the processor's help, so slowly" if cards else "Fits in memory"
    return "Too large"


def _working_bytes(header: Header, cells: int, has_output: bool) -> int:
    """The largest set of intermediate results alive at once, for each token of a batch."""
    width = int(header.value("embedding_length"))
    experts = max(int(header.value("expert_used_count")), 1)
    hidden = of_layer(header, "feed_forward_length", 0) * experts
    layer = (3 * hidden + 4 * width) * 4 + cells * 2
    output = (len(header.metadata["tokenizer.ggml.tokens"]) + 2 * width) * 4
    return max(layer, output if has_output else 0)


def _projector_bytes(projector: Header) -> int:
    """The same for the patches of one picture, of which four usually make a token."""
    side = int(projector.value("vision.image_size")) // max(
        int(projector.value("vision.patch_size")), 1
    )
    patches = side**2 if projector.projector_type == OVERVIEW_ONLY else max(side**2, 4 * BATCH)
    width = int(projector.value("vision.embedding_length"))
    return patches * (int(projector.value("vision.feed_forward_length")) + 4 * width) * 4


def _pipeline_bytes(header: Header, cells: int) -> int:
    """Cards that share all the layers each keep four copies of a batch's inputs, to work at once."""
    return 4 * (cells * 2 + 6 * int(header.value("embedding_length")) * 4)


def fit(header: Header, spec: LocalSpec, devices: Sequence[Device]) -> LocalSpec:
    """The settings that put the most layers on the cards, keeping the context as it is."""
    cards = [d for d in devices if d.is_card and d.free > HEADROOM]
    if spec.placement == "one_card" and cards:
        # A run may land on any ticked card, so the fullest of them sets the number of layers.
        shares = {card.name: 1.0 for card in cards}
        candidates = [{min(cards, key=lambda card: card.free).name: 1.0}]
    else:
        spec = spec.changed(placement="split")
        room = {card.name: card.free - HEADROOM for card in cards}
        shares = {}
        # The output layer makes the last card's load uneven, so try leaning away from it and to it.
        candidates = [
            {
                n: max(
                    1.0, round(100 * r * (lean if n == cards[-1].name else 1) / sum(room.values()))
                )
                for n, r in room.items()
            }
            for lean in (1, 0.95, 1.05, 0.9, 1.1, 0.8, 0.7)
        ]
    for layers in range(header.layers + 1 if cards else 0, 0, -1):
        for candidate in candidates:
            trial = spec.changed(
                shares=candidate, gpu_layers=layers if layers <= header.layers else 0
            )
            if all(load.fits for load in estimate(header, trial, devices) if load.device.is_card):
                return trial.changed(shares=shares or candidate)
    return spec.changed(placement="cpu", shares={}, gpu_layers=0)


def copies(header: Header, spec: LocalSpec, devices: Sequence[Device]) -> list[LocalSpec]:
    """The settings for each copy of the model: one, or one for each of its cards that has room."""
    if spec.placement != "one_card":
        return [spec]
    cards = card_shares(spec.changed(placement="split"), devices)
    first, *others = [spec.changed(shares={card.name: 1.0}) for card in cards] or [spec]
    return [first, *(one for one in others if fits(header, one, devices))]


def fits(
    header: Header, spec: LocalSpec, devices: Sequence[Device], layout: Layout | None = None
) -> bool:
    """On the devices that hold its layers."""
    return all(load.fits for load in estimate(header, spec, devices, layout) if load.layers)
