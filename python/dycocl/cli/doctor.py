"""`gr-dycocl doctor`: what this installation lacks, and the cure."""

import typer


def doctor() -> None:
    """Say what this installation lacks, and how to cure it."""
    from dycocl.installation.doctor import examine

    raise typer.Exit(examine())
