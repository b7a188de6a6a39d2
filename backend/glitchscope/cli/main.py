"""Put the commands together, and report their errors."""

import gc
import os
import sys

import typer
from pydantic import ValidationError

from glitchscope.cli.commands import accounts, data, exchange, runs, service
from glitchscope.cli.options import option_name
from glitchscope.errors import UserError, describe_invalid
from glitchscope.tuning import TUNING

app = typer.Typer(
    help="Find the glitches in gravitational-wave strain, and sort them into families.",
    epilog="Data is kept in GLITCHSCOPE_HOME, which is ~/.glitchscope unless set.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for commands in (data, runs, exchange, service):
    app.add_typer(commands.app)
app.add_typer(accounts.app, name="account")


def main() -> None:
    """Run a command, and report a mistake in one line."""
    os.environ.update(TUNING | os.environ)  # NumPy has yet to load
    gc.set_threshold(50_000)  # at 700, collections take a third of the time of reading many rows
    try:
        sys.exit(app(None if sys.argv[1:] else ["--help"], standalone_mode=False))
    except ValidationError as error:
        message, status = describe_invalid(error.errors(), option_name), 2
    except typer.TyperException as error:
        message, status = error.format_message(), 2
    except typer.Abort:
        message, status = "Stopped before an answer was given.", 1
    except (UserError, OSError) as error:
        message, status = str(error), 1
    except Exception as error:
        from sqlalchemy.exc import DatabaseError  # too slow to import for every command

        if not isinstance(error, DatabaseError):
            raise
        message, status = f"Cannot use the database: {error.orig}", 1
    typer.echo(f"Error: {' '.join(message.splitlines())}", err=True)
    sys.exit(status)
