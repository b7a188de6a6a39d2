"""What all parameters have in common, and the two recipes."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict

# Where each recipe departs from the defaults of the fields.
RECIPES: dict[str, dict[str, Any]] = {
    "default": {},
    "paper": {
        "group_fragments": False,
        "latent_size": 512,
        "batch_size": 96,
        "learning_rate": 5e-4,
        "epochs": 100,
        "test_fraction": 0.2,
        "map_neighbours": 10,
        "min_dist": 0.05,
        "clustering": "spectral",
    },
}


class Parameters(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True)

    @classmethod
    def resolve(cls, given: Mapping[str, Any], earlier: Mapping[str, Any] | None = None) -> Self:
        """Fill what is not `given` from an `earlier` run of the same recipe, or from the recipe."""
        earlier = earlier or {}
        recipe = given.get("recipe", earlier.get("recipe", "default"))
        base = earlier if earlier.get("recipe") == recipe else RECIPES.get(recipe, {})
        return cls.model_validate({**cls.pick(base), **given})

    @classmethod
    def among(cls, values: Mapping[str, Any]) -> Self:
        """Return these parameters from a larger set, such as a job's."""
        return cls.model_validate(cls.pick(values))

    @classmethod
    def pick(cls, values: Mapping[str, Any]) -> dict[str, Any]:
        """Return those of `values` that this model has a field for."""
        return {name: value for name, value in values.items() if name in cls.model_fields}
