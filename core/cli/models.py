"""The commands that manage weights."""

import json

import click

from puzzlebox.core.cli.common import progress_bar
from puzzlebox.models.base.units import size_text
from puzzlebox.models.library import catalogue, downloads


@click.group()
def models() -> None:
    """List and download models, and show the devices they can run on."""


@models.command("list")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON list.")
def list_models(as_json: bool) -> None:
    """List the models on this computer."""
    found = [
        {
            "name": weights.offer.name,
            "title": weights.offer.title,
            "path": str(weights.files[0]) if weights.complete else None,
            "bytes": weights.disk_use,
            "state": "ready" if weights.complete else "incomplete",
        }
        for weights in downloads.installed()
    ]
    if not downloads.find(catalogue.STARTER):
        title = catalogue.entries()[catalogue.STARTER].title
        absent = {"path": None, "bytes": 0, "state": "downloads on first use"}
        found.insert(0, {"name": catalogue.STARTER, "title": title, **absent})
    if as_json:
        click.echo(json.dumps(found, indent=1))
        return
    for model in found:
        size = size_text(int(model["bytes"] or 0))
        click.echo(f"{model['name']}  {model['title']}  {size}  {model['state']}")


@models.command()
@click.argument("name", default=catalogue.STARTER)
@click.option("--quantization", metavar="NAME", help="Such as Q4_K_M [Q8_0].")
def pull(name: str, quantization: str | None) -> None:
    """Download or resume NAME: a catalogue name, owner/repository, or its address."""
    weights = None if quantization else downloads.find(name)
    with progress_bar() as on_progress:
        offer = weights.offer if weights else catalogue.find_offer(name, quantization)
        weights = downloads.pull(offer, on_progress)
    click.echo(f"{offer.name} is ready: {weights.files[0]}")


@models.command()
def devices() -> None:
    """Show the devices that llama.cpp sees."""
    from puzzlebox.models.helper.questions import survey  # loads llama.cpp

    found = survey()
    for device in found.devices:
        memory = f"{size_text(device.free)} free of {size_text(device.total)}"
        click.echo(f"{device.name}  {device.description}  {memory}")
    if found.advice:
        click.echo(found.advice)
