"""API subjects: a real compatible server, and a mock for every way a server goes wrong."""

import json
import sys
import threading
from contextlib import closing

import keyring
import keyring.backend
import pytest
from support import lab
from support.mock_openai import MockOpenAI, completion, error
from support.processes import cli, exported, free_port, running, wait_for

from puzzlebox.core.project import runs
from puzzlebox.models.base import keys
from puzzlebox.models.base.errors import CancelledError, PauseError, PuzzleboxError
from puzzlebox.models.base.keys import OPENAI
from puzzlebox.models.endpoint import client, parameters
from puzzlebox.models.endpoint.spec import EndpointSpec
from puzzlebox.models.registry import open_model

KEY = "sk-a-secret-for-tests"
QUESTION = lab.request("dax or wug?", ("dax", "wug"), responses="free")


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(client, "FIRST_WAIT", 0.001)


@pytest.fixture
def spec(server):
    return EndpointSpec(address=server.address, model="mock")


def ask(spec, *requests):
    with closing(open_model(spec)) as subject:
        return lab.answers(subject, *(requests or [QUESTION]))


def test_an_n_term_session_on_a_real_server(starter, tmp_path):
    port, path = free_port(), tmp_path / "s.puzzlebox"
    options = (
        "--host",
        "127.0.0.1",
        "--port",
        port,
        "--n_ctx",
        4096,
        "--n_threads",
        1,
        "--n_threads_batch",
        1,
    )
    with running(sys.executable, "-m", "llama_cpp.server", "--model", starter, *options, port=port):
        changes = (
            "--set",
            "length=4",
            "--set",
            "max_tokens=6",
            "--set",
            f"phases={json.dumps(lab.SHORT)}",
        )
        subject = f"api:starter@http://127.0.0.1:{port}/v1"
        cli(
            "run",
            path,
            "--template",
            "n-term-paper",
            "--sessions",
            1,
            "--subject",
            subject,
            *changes,
        )
    rows = sorted(exported(path), key=lambda row: row["trial"])
    assert [row["phase"] for row in rows] == ["training"] * 6 + ["probe"] * 12
    counts = [row["prompt_tokens"] for row in rows[:7]]
    assert counts == sorted(set(counts))
    assert all(row["reply"] for row in rows)


@pytest.mark.parametrize(
    ("body", "status", "stop"),
    [
        (completion(None, refusal="I cannot help."), "refused", "refused"),
        (completion(None, "content_filter"), "refused", "filtered"),
        ((error("No.", "content_filter"), 400), "refused", "filtered"),
        (completion("", "length"), "cut_off", "length"),
        (completion("<think>A"), "cut_off", "end"),
        (completion(""), "unreadable", "empty"),
        (completion([{"type": "text", "text": "A"}]), "answered", "end"),
        (completion("A", "eos_token"), "answered", "end"),
        ({**completion("A"), "usage": None}, "answered", "end"),
        (completion("A\ud800"), "answered", "end"),
    ],
)
def test_odd_replies_get_their_own_status(project, server, spec, body, status, stop):
    server.script = [completion(), body]
    done = lab.run(project, lab.design("three-term", query="A vs C"), spec.changed(concurrency=1))
    first = lab.rows(project, done)[0]
    assert (done.state, first["status"], first["stop_reason"]) == ("finished", status, stop)
    assert (first["correct"] is None) == (status != "answered")


@pytest.mark.parametrize(
    "fault",
    [
        {"choices": []},
        error("overloaded"),
        b"<html>Please log in</html>",
        b'{"choices": [',
        completion("half", finish=None),
        (error("busy"), 408),
        (error("slow down"), 429),
        (error("down"), 503),
        lambda exchange: exchange.send(completion(), only=10),
    ],
)
def test_a_servers_fault_is_retried_and_is_never_a_trial(server, spec, fault):
    server.script = [fault, fault]
    [response] = ask(spec)
    assert (response.text, len(response.details["retried_after"]), len(server.requests)) == (
        "wug",
        2,
        3,
    )


def test_a_lasting_fault_pauses_and_resume_completes(project, server, spec):
    server.script = [completion(), completion("A"), *[(error("down"), 500)] * client.TRIES]
    paused = lab.run(project, lab.design("three-term"), spec.changed(concurrency=1))
    assert (paused.state, len(lab.rows(project, paused))) == ("paused", 1)
    assert "status 500, down" in paused.message
    assert len(lab.rows(project, lab.finish(project, paused.id))) == 4


def test_retry_after_is_honoured_unless_it_is_very_long(server, spec):
    server.script = [(error("wait"), 429, {"Retry-After": "1"})]
    ask(spec)
    assert server.times[1] - server.times[0] >= 1
    server.script = [(error("wait"), 429, {"Retry-After": "3600"})]
    with pytest.raises(PauseError):
        ask(spec)


@pytest.mark.parametrize(
    ("reply", "kind", "said"),
    [
        ((error("quota", "insufficient_quota"), 429), PauseError, "out of credit"),
        ((error("pay"), 402), PauseError, "out of credit"),
        ((error(f"Wrong key {KEY}"), 401), PuzzleboxError, "did not accept the key"),
        ((error(f"No model for {KEY}"), 404), PuzzleboxError, r"no model “mock”.*\[key\]"),
        (
            (error("Unsupported", param="temperature"), 400),
            PuzzleboxError,
            "untick “Send temperature",
        ),
        ((error("Use max_completion_tokens"), 400), PuzzleboxError, "reply limit"),
    ],
)
def test_what_will_not_pass_is_explained_and_not_retried(server, spec, reply, kind, said):
    keys.save(server.address, KEY)
    server.script = [reply]
    with pytest.raises(kind, match=said) as caught:
        ask(spec)
    assert len(server.requests) == 1
    assert KEY not in str(caught.value)


def test_a_dripping_reply_times_out_and_stop_does_not_wait_for_it(server, spec):
    release, stop = threading.Event(), threading.Event()

    def drip(exchange):
        exchange.send(b" " * 10_000, only=0)
        while not release.wait(0.05):
            exchange.wfile.write(b" ")

    server.script = [drip]
    assert ask(spec.changed(timeout=1))[0].details["retried_after"] == ["it took too long"]
    server.script = [lambda exchange: (stop.set(), drip(exchange))]
    with closing(open_model(spec)) as subject, pytest.raises(CancelledError):
        list(subject.answer([QUESTION], stop))
    release.set()


def test_a_key_goes_only_to_its_own_address(server, spec, monkeypatch):
    with MockOpenAI() as elsewhere:
        for name in ("API_KEY", "ORG_ID", "PROJECT_ID", "ADMIN_KEY"):
            monkeypatch.setenv(f"OPENAI_{name}", "meant-for-openai")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer meant-for-openai")
        monkeypatch.setenv("HTTP_PROXY", elsewhere.url)
        monkeypatch.delenv("NO_PROXY")
        monkeypatch.delenv("no_proxy", raising=False)
        keys.save(elsewhere.address, "meant-for-elsewhere")
        ask(spec)
        assert "meant-for" not in str(server.headers)
        keys.save(server.address, f"\u200b{KEY}\n")
        server.script = [({}, 307, {"Location": f"{elsewhere.address}/chat/completions"})]
        with pytest.raises(PuzzleboxError, match="redirects"):
            ask(spec)
        assert server.headers[-1]["authorization"] == f"Bearer {KEY}"
        assert elsewhere.requests == []
    assert keys.find(OPENAI)[0] == "meant-for-openai"


def test_a_key_is_in_no_project_log_or_export(server, tmp_path, monkeypatch):
    monkeypatch.setenv("PUZZLEBOX_API_KEY", KEY)
    monkeypatch.setenv("PUZZLEBOX_API_URL", server.address)
    server.script = [completion(), (error(f"Limit reached for {KEY}"), 429), completion(f"A {KEY}")]
    cli(
        "run",
        tmp_path / "s.puzzlebox",
        "--template",
        "three-term",
        "--subject",
        f"api:m@{server.address}",
    )
    assert len(exported(tmp_path / "s.puzzlebox")) == 4
    assert server.headers[0]["authorization"] == f"Bearer {KEY}"
    assert not [f for f in tmp_path.rglob("*") if f.is_file() and KEY.encode() in f.read_bytes()]
    with pytest.raises(PuzzleboxError, match="password"):
        EndpointSpec.checked({"address": f"http://me:{KEY}@127.0.0.1/v1"})


def test_a_working_keyring_is_used_and_one_that_discards_is_noticed(server):
    class Memory(keyring.backend.KeyringBackend):
        priority, kept = 1, {}

        def get_password(self, service, name):
            return self.kept.get(name)

        def set_password(self, service, name, key):
            self.kept[name] = key

        def delete_password(self, service, name):
            del self.kept[name]

    import keyring.backends.null as null

    before = keyring.get_keyring()
    try:
        for backend, where in ((Memory(), "keyring"), (null.Keyring(), "until Puzzlebox closes")):
            keyring.set_keyring(backend)
            keys.save(server.address, KEY)
            assert keys.find(server.address)[0] == KEY
            assert keys.find(server.address)[1].endswith(where)
            keys.forget(server.address)
            assert keys.find(server.address) is None
    finally:
        keyring.set_keyring(before)


def test_exactly_the_chosen_parameters_are_sent(server, spec, monkeypatch):
    ask(spec)
    ask(spec.changed(send_sampling=False, send_seed=False, logprobs=True, reasoning_effort="low"))
    usual, changed = (
        {k: v for k, v in r.items() if k not in ("model", "messages")} for r in server.requests
    )
    assert (
        usual.pop("chat_template_kwargs")
        == changed.pop("chat_template_kwargs")
        == {"enable_thinking": False}
    )
    assert usual == {"max_tokens": 32, "temperature": 0, "top_p": 1, "seed": 1}
    assert changed == {
        "max_tokens": 32,
        "logprobs": True,
        "top_logprobs": 5,
        "reasoning_effort": "low",
    }
    monkeypatch.setattr(client, "OPENAI", server.address)
    monkeypatch.setattr(parameters, "OPENAI", server.address)
    with pytest.raises(PuzzleboxError, match="needs a key"):
        ask(spec)
    keys.save(server.address, KEY)
    ask(spec)
    assert server.requests[-1]["store"] is False
    assert {"max_tokens", "max_completion_tokens"} & set(server.requests[-1]) == {
        "max_completion_tokens"
    }


@pytest.mark.parametrize(
    "reply",
    [
        completion("A", reasoning_content="C?"),
        completion("A", reasoning="C?"),
        completion("<think>C?</think>A"),
    ],
)
def test_reasoning_model_id_and_logprobs_are_kept(project, server, spec, reply):
    reply["choices"][0]["logprobs"] = {"content": [{"token": "A", "logprob": -0.1}]}
    server.script = [completion(), reply]
    done = lab.run(project, lab.design("three-term"), spec.changed(concurrency=1))
    first = lab.rows(project, done)[0]
    details = json.loads(first["details"])
    assert (first["choice"], first["reasoning"], details["system_fingerprint"]) == (
        "A",
        "C?",
        "fp_1",
    )
    assert details["logprobs"]["content"][0]["logprob"] == -0.1
    assert done.identity["model_version"] == details["model"] == "mock-2026-01-01"


def test_settings_that_cannot_be_honoured_stop_the_run_before_any_trial(project, server, spec):
    for changes in ({"responses": "probability"}, {"answer_prefix": "It is"}):
        assert "cannot give each option" in lab.run(project, lab.design(**changes), spec).message
    server.script = [(error("Unsupported", param="seed"), 400)]
    failed = lab.run(project, lab.design(), spec)
    assert (failed.state, lab.rows(project, failed), len(server.requests)) == ("failed", [], 1)


def test_sessions_run_together_up_to_the_limit(project, server, spec):
    def release_when_full():
        wait_for(lambda: server.most_at_once >= 4)
        server.release()

    server.latency = 0.05  # so that a fifth request would be seen
    server.hold_after(1)  # the first tries the settings, alone
    threading.Thread(target=release_when_full, daemon=True).start()
    done = lab.run(
        project, lab.design(sessions=6, length=3, phases=lab.SHORT), spec.changed(concurrency=4)
    )
    assert (len(lab.rows(project, done)), server.most_at_once) == (60, 4)


def test_the_spending_cap_pauses(project, spec):
    capped = spec.changed(concurrency=1, price_in=1000, spending_cap=1)
    paused = lab.run(project, lab.design(sessions=1, length=3, phases=lab.SHORT), capped)
    assert (paused.state, "spending cap" in paused.message) == ("paused", True)
    assert 0 < len(lab.rows(project, paused)) < 10


def test_a_server_that_silently_cuts_is_caught_before_the_run(project, server, spec):
    server.context = 512
    failed = lab.run(project, lab.design(sessions=1), spec)
    assert (failed.state, lab.rows(project, failed)) == ("failed", [])
    assert "silently dropped" in failed.message
    server.context = 10_000
    assert lab.finish(project, failed.id).state == "finished"


def test_a_server_that_begins_to_cut_during_a_session_stops_it(project, server, spec):
    server.script = [completion(tokens=800), completion(tokens=1600)]
    server.context = 512
    failed = lab.run(project, lab.design(sessions=2), spec.changed(concurrency=1))
    *before, last = lab.rows(project, failed)
    assert (failed.state, last["status"], last["correct"]) == ("failed", "too_long", None)
    assert {row["status"] for row in before} == {"answered"}


def test_a_changed_model_version_is_caught_on_resume(project, server, spec):
    server.script = [{**completion(), "model": "older"}, (error("pay"), 402)]
    paused = lab.run(project, lab.design("three-term"), spec.changed(concurrency=1))
    assert "model version" in lab.finish(project, paused.id).message
    assert runs.get(project, paused.id).identity["model_version"] == "older"
