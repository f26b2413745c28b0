"""The one kind of error that users are meant to read."""

import math
import os
from contextlib import suppress
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError


class Refusal(Exception):
    """A request that cannot be met. Its message is one sentence that names the cause."""


class Validated(BaseModel):
    """An immutable record of user choices, whose limits are stated on its fields."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def replace(self, **changes: Any) -> Self:
        """A copy with some fields changed, or a Refusal if one is out of bounds."""
        try:
            return type(self)(**{**dict(self), **changes})
        except ValidationError as error:
            raise Refusal(f"Cannot set {first_fault(error)}.") from None


def first_fault(error: ValidationError) -> str:
    """The first of pydantic's complaints, as words to follow “Cannot set”."""
    first = error.errors()[0]
    field = str((*first["loc"], "it")[0]).replace("_", " ")
    return f"{field} to {str(first['input'])[:40]}: {first['msg'].lower()}"


def positive_setting(variable: str, default: float, smallest: float = 0.001) -> float:
    """A number from the environment."""
    text = os.environ.get(variable) or str(default)
    with suppress(ValueError):
        if smallest <= float(text) < math.inf:
            return float(text)
    raise Refusal(f"{variable} must be a number of at least {smallest:g}, not {text!r}.")
