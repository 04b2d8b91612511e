"""The ways of writing an option that count as choosing it."""

from puzzlebox.models.protocol.request import Request


def spellings(request: Request) -> dict[str, int]:
    """Each spelling -> the index of its option. Empty if the reply may be anything."""
    if not (request.by_probability or request.is_constrained):
        return {}
    options = request.options
    caseless = {option.upper().lower() for option in options}
    # The letter A in lower case is a word, and capitals may be all that tells two options apart.
    has_letters = any(len(option) == 1 for option in options)
    exact = request.responding.edition == 1 or has_letters or len(caseless) < len(options)
    found = {}
    for index, option in enumerate(options):
        others = option.lower(), option[:1].upper() + option[1:], option.upper()
        for spelling in (option,) if exact else (option, *others):
            found[spelling] = index
    return found
