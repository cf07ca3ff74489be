"""How a command ends when it can't do its work."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import typer

from specialists.failures import Failure

if TYPE_CHECKING:
    from pydantic import ValidationError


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
        typer.echo("\n".join(invalid_settings(error)), err=True)
        raise typer.Exit(2) from None


def invalid_settings(error: "ValidationError") -> list[str]:
    """A line for each, under the name of its variable."""
    said = {str(each["loc"][0]): each["msg"].removeprefix("Value error, ") for each in error.errors()}
    return [
        f"{name if name.isupper() else f'SPECIALISTS_{name.upper()}'}: {why}." for name, why in said.items()
    ]
