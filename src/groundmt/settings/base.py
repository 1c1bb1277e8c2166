"""What all settings share: they are frozen, and a mistake in them gets a message that helps."""

import difflib
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Self

import pydantic
from pydantic_core import core_schema

from groundmt.runtime import InputError

Count = Annotated[int, pydantic.Field(ge=1)]
Share = Annotated[float, pydantic.Field(ge=0, lt=1)]
# Becomes part of a path under results/.
Name = Annotated[str, pydantic.StringConstraints(pattern=r"^[^\s./\\{}-][^/\\{}\n]*$")]
# YAML reads Norwegian's code as false.
Language = Annotated[
    str,
    pydantic.StringConstraints(pattern=r"^[A-Za-z][\w-]*$"),
    pydantic.BeforeValidator(lambda code: "no" if code is False else code),
]


def unknown(what: str, name: object, known: Iterable[str]) -> str:
    """The message for a name that is not known, with the nearest one that is."""
    nearest = difflib.get_close_matches(str(name), list(known), n=1, cutoff=0)
    return f"unknown {what} '{name}'" + (f"; did you mean '{nearest[0]}'?" if nearest else "")


class Settings(pydantic.BaseModel):
    """A frozen group of settings. Each field has its one default, and its docstring is its help."""

    model_config = pydantic.ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True
    )

    @pydantic.model_validator(mode="before")
    @classmethod
    def _name_the_nearest_key(cls, given: Any) -> Any:
        for key in given if isinstance(given, Mapping) else ():
            if key not in cls.model_fields:
                raise ValueError(unknown("key", key, cls.model_fields))
        return given

    def idle(self) -> dict[str, str]:
        """The keys that its other values leave without effect, each with the reason."""
        return {}

    @classmethod
    def among(cls, values: Iterable[tuple[str, Any]], origin: object = "the config") -> Self:
        """Pick this class's own fields out of wider settings, or out of a dict's items."""
        return cls.parse({key: value for key, value in values if key in cls.model_fields}, origin)

    @classmethod
    def parse(cls, given: Any, origin: object = "the config") -> Self:
        """Check what a user or a file gave. `origin` says in the message what to correct."""
        try:
            return cls.model_validate(given)
        except pydantic.ValidationError as error:
            problems = [
                f"\n  {'.'.join(map(str, problem['loc'])) or 'top level'}: "
                + problem["msg"].removeprefix("Value error, ")
                for problem in error.errors()
            ]
            raise InputError(f"Please correct {origin}:{''.join(problems)}") from None


def with_keys_of(*sorts: type[Settings], only_groups: bool = False) -> Any:
    """A base class with the fields of all these sorts, such as all detectors.

    Each sort declares the config keys that it reads, and takes them back with `Settings.among`.
    `only_groups` leaves out the keys that hold a single value.
    """
    fields: dict[str, Any] = {
        key: (field.annotation, field)
        for sort in sorts
        for key, field in sort.model_fields.items()
        if isinstance(field.default, Settings) or not only_groups
    }
    return pydantic.create_model("Keys", __base__=Settings, **fields)


def one_of(names: Iterable[str]) -> pydantic.GetPydanticSchema:
    """For `Annotated[str, ...]`: the same check as `Literal`, for names that come from a list."""
    schema = core_schema.literal_schema(list(names))
    return pydantic.GetPydanticSchema(lambda *_: schema.copy())
