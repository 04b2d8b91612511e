"""The settings for how a subject responds."""

from puzzlebox.models.base.settings import Settings, setting


class Responding(Settings):
    """How a subject is asked for its responses."""

    responses: str = setting(
        "automatic",
        "Responses",
        "By probability, the likelier option is the choice. Freely, the model writes and its reply "
        "is read. Automatic uses probabilities for local models on choice trials.",
        choices={"automatic": "Automatic", "probability": "By probability", "free": "Free reply"},
        ours=True,
    )
    temperature: float = setting(
        0.0,
        "Temperature",
        "At 0 the model always gives its likeliest response. Higher values add chance.",
        limits=(0, 2),
    )
    max_tokens: int = setting(
        32,
        "Longest free reply",
        "A reply that reaches this length without an answer is recorded as cut off.",
        limits=(1, 100_000),
        unit="tokens",
    )
    answer_prefix: str = setting(
        "",
        "Start of the answer",
        "Words put in a local model's mouth, such as “The answer is”. Try this when the options "
        "hold little of its probability.",
        advanced=True,
    )
    top_p: float = setting(
        1.0,
        "Top-p",
        "Free replies draw from the likeliest tokens that together hold this much probability.",
        limits=(0.01, 1),
        advanced=True,
    )
    instructions_as: str = setting(
        "system",
        "Send instructions as",
        choices={"system": "A system message", "user": "The start of the first message"},
        advanced=True,
        ours=True,
    )
