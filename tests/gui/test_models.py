import re

from support.driving import (
    choose,
    choosing,
    click,
    dialog,
    enter,
    find,
    message,
    open_tab,
    select,
    table_text,
    until,
    words,
)

from puzzlebox.core.project import subjects
from puzzlebox.core.strategies.spec import SimulatedSpec
from puzzlebox.models.local.source import locate


def newest(project):
    return subjects.all_subjects(project)[-1].spec


def test_a_split_is_set_by_hand_and_the_chat_reports_where_the_layers_went(
    two_cards, starter, window, project
):
    open_tab(window, "Models")
    enter(window, "Share of RPC0", 30)
    enter(window, "Share of RPC1", 10)
    assert re.search(r"(?s)24 layers.*7 layers", words(window))
    assert "im_start" in find(window, "Chat template in use").toPlainText()
    click(window, "Test")
    enter(dialog(window), "Your message", "Say yes.")
    click(dialog(window), "Send")
    assert re.search(r"a second\. Layers: 24 on RPC0, 7 on RPC1", words(dialog(window)))
    click(dialog(window), "Close")
    click(window, "Fit automatically")
    assert set(subjects.all_subjects(project)[0].spec.shares) == set(two_cards)


def test_a_pasted_address_is_downloaded(window, project, hub, weights):
    data = next(weights("starter").glob("*.gguf")).read_bytes()
    hub.repositories["lab/small-GGUF"] = {"small.Q8_0.gguf": data, "small.Q2_K.gguf": b"small"}
    open_tab(window, "Models")
    choose(window, "Add a model")
    open_tab(window, "Hugging Face")
    enter(
        window,
        "Search, or paste a repository's name or address",
        "https://huggingface.co/lab/small-GGUF",
    )
    click(window, "Search")
    assert table_text(find(dialog(window), "Quantizations"))[1] == [
        "Q8_0",
        "145 MB",
        "small.Q8_0.gguf",
        "Fits in memory",
    ]
    click(dialog(window), "Download")
    until(lambda: "SHA-256 verified" in words(window))
    assert locate(newest(project)).stat().st_size == len(data)


def test_a_broken_file_is_refused(window, project, tmp_path):
    (tmp_path / "page.gguf").write_text("<html>")
    open_tab(window, "Models")
    choose(window, "Add a model")
    open_tab(window, "On this computer")
    with choosing(tmp_path / "page.gguf"):
        click(window, "Use a GGUF file…")
    assert message(window) == "page.gguf is not a GGUF model file."
    assert newest(project).kind == "simulated"


def test_an_online_model_gets_its_key_and_the_study_does_not(window, project, server):
    open_tab(window, "Models")
    choose(window, "Add a model")
    open_tab(window, "Online")
    click(window, "vLLM")
    enter(window, "Address", server.address)
    enter(window, "API key", "sk-only-for-this-test")
    click(window, "Test")
    click(dialog(window), "Send")
    assert server.headers[0]["authorization"] == "Bearer sk-only-for-this-test"
    assert b"sk-only" not in project.path.read_bytes()


def test_a_learners_settings_are_edited(window, project):
    open_tab(window, "Models")
    choose(window, "Add a model")
    open_tab(window, "Simulated")
    click(window, "Betasort")
    enter(window, "Recall", 0.875)
    assert (newest(project).parameters, "Jensen" in words(window)) == ({"recall": 0.875}, True)
    select(window, "Strategy", "Elo")
    assert newest(project) == SimulatedSpec(strategy="elo")
