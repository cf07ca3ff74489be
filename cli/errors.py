"""How a command ends when it can't do its work."""

from collections.abc import Iterator
from contextlib import contextmanager

import typer

from specialists.failures import Failure


@contextmanager
def plain_errors() -> Iterator[None]:
    """End with one line that says what is wrong, in place of a traceback."""
    from pydantic import ValidationError

    try:
        yield
    except Failure as failure:
        typer.echo(str(failure), err=True)
        raise typer.Exit(1) from None
    except ValidationError as error:
        if not error.title.endswith("Settings"):
            raise
        for problem in error.errors():
            name = str(problem["loc"][0]) if problem["loc"] else "settings"
            typer.echo(
                f"{name if name.isupper() else f'SPECIALISTS_{name.upper()}'}: {problem['msg']}", err=True
            )
        raise typer.Exit(2) from None
