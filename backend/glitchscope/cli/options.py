"""Make command-line options from a job's parameters."""

import inspect
from collections.abc import Callable, Collection, Iterator
from functools import wraps
from typing import Annotated, Any

import typer

from glitchscope.parameters.base import RECIPES, Parameters

Command = Callable[..., None]

# Pydantic checks these, and reads a time from a date.
_TYPED_AS = {
    **dict.fromkeys(("start", "end", "detector", "gwosc", "observing_run"), str),
    "sample_rate": int,
}


def option_name(field: str) -> str:
    return "--" + field.replace("_", "-")


def with_options(
    model: type[Parameters], exclude: Collection[str] = ()
) -> Callable[[Command], Command]:
    """Give a command an option for each field. Its `**given` gets those that the user set."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def wrapper(**values: Any) -> None:
            command(**{name: value for name, value in values.items() if value is not None})

        *own, _ = inspect.signature(command).parameters.values()
        signature = inspect.Signature([*own, *_options(model, exclude)])
        wrapper.__dict__["__signature__"] = signature
        return wrapper

    return decorate


def _options(model: type[Parameters], exclude: Collection[str]) -> Iterator[inspect.Parameter]:
    for name, field in sorted(model.model_fields.items(), key=lambda item: item[0] != "recipe"):
        if name not in exclude:
            shown = "" if field.default is None else str(field.default).lower()
            if name in RECIPES["paper"]:
                shown += f"; paper: {str(RECIPES['paper'][name]).lower()}"
            text = f"{field.description} [default: {shown}]" if shown else field.description
            kind: Any = _TYPED_AS.get(name, field.annotation)
            annotation = Annotated[kind | None, typer.Option(help=text, show_default=False)]
            yield inspect.Parameter(
                name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
            )
