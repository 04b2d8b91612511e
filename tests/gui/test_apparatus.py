"""The apparatus check, from its button and before a run."""

from support.driving import (
    choose,
    click,
    open_tab,
    press,
    start_from,
    until_done,
    when_shown,
    words,
)
from support.mock_openai import completion

from puzzlebox.core.project import experiments, runs, subjects
from puzzlebox.gui.experiments.apparatus import ApparatusDialog
from puzzlebox.models.endpoint import addresses
from puzzlebox.models.endpoint.spec import EndpointSpec


def test_a_remedy_is_one_click_and_the_run_then_starts(window, project, server):
    def needs_room(request):
        if request["max_tokens"] < 1000:
            return completion("", "length", tokens=0, reasoning_content="Let me see")
        return completion(request["messages"][-1]["content"].split()[-1].strip("?"), tokens=0)

    server.usual = needs_room
    addresses.allow(server.address)
    subjects.add(window.workspace.study.editor, "Thinker", EndpointSpec(address=server.address))
    start_from(window, "Three-term query")
    open_tab(window, "Subjects")
    choose(window, "Thinker")
    said = []

    def read_and_close(dialog):
        said.append(words(dialog))
        dialog.reject()

    for button in ("Check apparatus", "Run"):
        with when_shown(ApparatusDialog, read_and_close):
            click(window, button)
        assert "replies were cut off before they gave an answer" in said.pop()
        assert not runs.all_runs(project)
    with when_shown(ApparatusDialog, lambda dialog: press(dialog, "Allow replies of 2,048 tokens")):
        click(window, "Run")
    until_done(window)
    assert experiments.all_experiments(project)[0].design.responding.max_tokens == 2048
    assert runs.get(project, 1).design.responding.max_tokens == 2048
