"""Free text. The subject says what each word brings to mind. Nothing is right, and nothing measured."""

from puzzlebox.core.paradigms.base import Description, Paradigm, ParadigmSettings
from puzzlebox.core.trials.formats import FreeText
from puzzlebox.core.trials.trial import Block, Phase, Trial
from puzzlebox.core.trials.variables import Role, Variable, VariableKind
from puzzlebox.models.base.settings import setting
from puzzlebox.models.protocol.content import text_content

WORD = Variable("word", "Word", VariableKind.CATEGORY, "The word given.", Role.ITEM)


class Association(ParadigmSettings):
    instructions: str = setting("Reply with the first word that comes to mind.", "Instructions")


def session(settings, stimuli, streams):
    for word in streams.of_session("order").sample(["bread", "night", "river", "stone"], 4):
        trial = Trial(Phase.TEST, text_content(word), FreeText(), variables={"word": word})
        yield Block([trial], kept=True)


PARADIGM = Paradigm(Association, session, lambda settings, stimuli: Description(variables=(WORD,)))
