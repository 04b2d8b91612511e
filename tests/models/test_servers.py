"""The habits of today's servers, each against a mock. None may become a trial's status."""

import json
import threading
from contextlib import closing

import pytest
from support import lab
from support.lab import SHORT, design
from support.mock_openai import completion, error

from puzzlebox.core.publish.report.responses import responses_text
from puzzlebox.models.endpoint import client
from puzzlebox.models.endpoint.parameters import optional
from puzzlebox.models.endpoint.spec import ANTHROPIC, EndpointSpec
from puzzlebox.models.registry import open_model

BRIEF = design(phases=SHORT, length=3, sessions=1)
CROWDED = error("Context size has been exceeded."), 500


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(client, "FIRST_WAIT", 0.001)
    monkeypatch.setattr(client, "SHORTEST_WAIT", 0.001)


@pytest.fixture
def run_on(project, server):
    """`habit` gives the server's reply to a request, or None for the usual one."""
    usual = server.usual

    def run(habit, a_design=BRIEF, **settings):
        server.usual = lambda request: habit(request) or usual(request)
        return lab.run(project, a_design, EndpointSpec(address=server.address, **settings))

    return run


def statuses(project, run):
    assert run.state == "finished", run.message
    return {row["status"] for row in lab.rows(project, run)}


def methods(project, run):
    return responses_text(project, run, lab.cells(project, run))


def test_a_full_shared_cache_slows_the_run_and_ends_no_session(project, server, run_on):
    server.latency = 0.01
    run = run_on(lambda _: server._at_once > 1 and CROWDED, BRIEF.changed(sessions=8))
    assert statuses(project, run) == {"answered"}


@pytest.mark.parametrize("fault", [CROWDED, (error("Loading, with context size 4096"), 503)])
def test_a_lasting_fault_that_mentions_the_context_pauses_the_run(project, server, run_on, fault):
    run = run_on(lambda _: len(server.requests) > 3 and fault)
    assert run.state == "paused"
    assert {row["status"] for row in lab.rows(project, run)} == {"answered"}


@pytest.mark.parametrize(
    "fault",
    [
        completion("wug is the", "insufficient_system_resource"),
        {**completion(""), "error": {"message": "The provider failed"}},
        (error("Failed to load model: not enough memory for the requested context size"), 400),
        (error("Request Entity Too Large"), 413),
    ],
)
def test_no_other_fault_becomes_a_trial(project, server, run_on, fault):
    run = run_on(lambda _: len(server.requests) > 3 and fault)
    assert run.state in ("paused", "failed")
    assert {row["status"] for row in lab.rows(project, run)} == {"answered"}


def test_a_limit_beyond_the_context_gets_the_room_that_is_left(project, run_on):
    said = "This model's maximum context length is 4096 tokens (304 + 4096 in the completion)."
    run = run_on(
        lambda r: r.get("max_tokens") == 4096 and (error(said), 400),
        BRIEF.with_value("max_tokens", 4096),
    )
    assert statuses(project, run) == {"answered"}


def test_a_blank_reply_is_not_sent_back_as_an_empty_turn(project, server, run_on):
    def habit(request):
        if not all(message["content"].strip() for message in request["messages"]):
            return error("text content blocks must be non-empty"), 400
        return len(request["messages"]) == 2 and completion("")

    for edition in (1, 2):
        run = run_on(habit, BRIEF.with_value("edition", edition))
        assert statuses(project, run) == {"answered", "unreadable"}


@pytest.mark.parametrize(
    "said",
    [
        "Could not finish the message because max_tokens or model output limit was reached.",
        "max_tokens is too small",
    ],
)
def test_a_model_that_refuses_a_tiny_limit_can_still_start(project, run_on, said):
    long = design(sessions=1, max_tokens=500)
    assert statuses(
        project, run_on(lambda r: r["max_tokens"] < 100 and (error(said), 400), long)
    ) == {"answered"}


def test_top_p_is_left_out_where_it_would_change_nothing_and_is_refused(project, run_on):
    refusal = error("`temperature` and `top_p` cannot both be specified for this model."), 400
    assert statuses(project, run_on(lambda r: "top_p" in r and refusal)) == {"answered"}
    assert (
        run_on(lambda r: "top_p" in r and refusal, BRIEF.with_value("top_p", 0.9)).state == "failed"
    )


@pytest.mark.parametrize("header", [{"Retry-After": "0"}, {"retry-after-ms": "2"}])
def test_waiting_as_a_rate_limit_asks_is_not_a_failed_try(project, server, run_on, header):
    run = run_on(lambda _: len(server.requests) % 10 and (error("Rate limit"), 429, header))
    assert statuses(project, run) == {"answered"}


def test_the_methods_say_what_became_of_the_servers_own_defaults(project, server, run_on):
    warm = BRIEF.with_value("temperature", 1)
    said = methods(project, run_on(lambda _: None, warm))
    assert "told to apply no top-k or min-p" in said
    assert "Thinking was switched off" in said
    assert server.requests[-1]["chat_template_kwargs"] == {"enable_thinking": False}

    def strict(request):
        unknown = request.keys() & {"top_k", "min_p", "chat_template_kwargs"}
        return unknown and (error(f"Unrecognized request argument: {min(unknown)}"), 400)

    said = methods(project, run_on(strict, warm))
    assert "top-k 40 and min-p 0.05" in said
    assert "Thinking was left to the server" in said
    assert list(optional(EndpointSpec(address=ANTHROPIC), lab.request("?", temperature=1))) == [
        "top_p"
    ]


def test_a_change_of_model_stops_the_run_and_none_of_its_replies_is_kept(project, server, run_on):
    run = run_on(lambda _: len(server.requests) > 3 and {**completion("other"), "model": "mock-2"})
    assert (run.state, "now answers as “mock-2”" in run.message) == ("failed", True)
    assert "other" not in {row["reply"] for row in lab.rows(project, run)}
    assert "model version" in lab.finish(project, run.id).message


def test_half_a_surrogate_pair_is_harmless(project, run_on):
    run = run_on(
        lambda r: completion(r["messages"][-1]["content"].split()[-1] + " \ud83d", tokens=0)
    )
    assert statuses(project, run) == {"answered"}


def test_a_templates_long_system_prompt_is_not_taken_for_truncation(project, server, run_on):
    def with_600_more(request):
        tokens = sum(len(message["content"].split()) + 4 for message in request["messages"])
        return completion(request["messages"][-1]["content"].split()[-1], tokens=tokens + 600)

    assert statuses(project, run_on(with_600_more, design(sessions=1))) == {"answered"}


def test_a_schema_keeps_replies_to_the_options(project, server, run_on):
    def follows(request):
        schema = request["response_format"]["json_schema"]["schema"]
        return completion(
            json.dumps({"answer": schema["properties"]["answer"]["enum"][0]}), tokens=0
        )

    constrained = BRIEF.with_value("constrained", True)
    run = run_on(follows, constrained)
    assert all(row["chose_first"] for row in lab.rows(project, run))
    assert "{" not in json.dumps(
        [message["content"] for message in server.requests[-1]["messages"]]
    )
    assert "a JSON schema kept the reply" in methods(project, run)
    assert "ignored the request" in run_on(lambda _: None, constrained).message


def test_a_servers_reasoning_is_parted_in_any_format(server):
    server.script = [completion("[THINK]The answer is wug.[/THINK]dax")]
    with closing(open_model(EndpointSpec(address=server.address))) as subject:
        [response] = subject.answer_all([lab.request("?")], threading.Event())
    assert (response.text, response.reasoning) == ("dax", "The answer is wug.")
