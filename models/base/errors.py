"""The errors that Puzzlebox shows to its users."""


class PuzzleboxError(Exception):
    """A refusal whose text is written for the user: what happened and what to do about it."""


class PauseError(PuzzleboxError):
    """Nothing is wrong with the run itself, and it can be resumed later."""


class CancelledError(Exception):
    """The user asked for the work to stop."""
