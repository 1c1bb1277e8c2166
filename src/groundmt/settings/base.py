"""What all settings share: they are frozen, and a mistake in them gets a message that helps."""

import difflib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Annotated, Any, Self, get_args, get_origin

import pydantic
from pydantic_core import ErrorDetails, PydanticCustomError, core_schema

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
_ANY_NAME = "NAME"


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
                context = {"key": key, "nearest": unknown("key", key, cls.model_fields)}
                raise PydanticCustomError("unknown_key", "{nearest}", context)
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
                + _explained(problem, cls)
                for problem in error.errors()
            ]
            raise InputError(f"Please correct {origin}:{''.join(problems)}") from None


def _explained(problem: ErrorDetails, root: type[Settings]) -> str:
    """Pydantic's message, or a better one for a key in the wrong place or a value with no list."""
    place, value = problem["loc"], problem["input"]
    if problem["type"] == "tuple_type" and isinstance(value, str | int | float):
        return f"this takes a list, as in `{place[-1]}: [{value}]`"
    if problem["type"] == "unknown_key":
        key = problem["ctx"]["key"]
        if homes := _nearest_homes(key, place, root):
            forms = " or ".join(f"`{'.'.join(home)}`" for home in homes)
            return f"unknown key '{key}' at this level. Its place is {forms}"
    return problem["msg"].removeprefix("Value error, ")


def _nearest_homes(key: str, place: tuple[int | str, ...], root: type[Settings]) -> list[list[str]]:
    """Where a key belongs: the paths that are the fewest steps from the `place` that it has."""
    by_steps = defaultdict(list)
    for path in (path for path in _paths_of(root) if path[-1] == key):
        agree = [
            ours in (theirs, _ANY_NAME) for ours, theirs in zip(path[:-1], place, strict=False)
        ]
        shared = [*agree, False].index(False)
        home = [*map(str, place[:shared]), *path[shared:]]
        by_steps[_ANY_NAME in home, len(place) + len(path) - 2 * shared].append(home)
    return by_steps[min(by_steps)] if by_steps else []


def _paths_of(hint: Any) -> Iterator[tuple[str, ...]]:
    """The path to every key inside a type."""
    if isinstance(hint, type) and issubclass(hint, Settings):
        for key, field in hint.model_fields.items():
            yield from ((key, *path) for path in [(), *_paths_of(field.annotation)])
    names = [_ANY_NAME] if get_origin(hint) is dict else []
    for inner in get_args(hint):
        yield from ((*names, *path) for path in _paths_of(inner))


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
    # This class has no source, and pydantic's search for its docstrings would slow every start.
    no_search = {"use_attribute_docstrings": False}
    keys = pydantic.create_model("Keys", __base__=Settings, __cls_kwargs__=no_search, **fields)
    keys.model_config = Settings.model_config  # Its subclasses do have docstrings.
    return keys


def one_of(names: Iterable[str]) -> pydantic.GetPydanticSchema:
    """For `Annotated[str, ...]`: the same check as `Literal`, for names that come from a list."""
    schema = core_schema.literal_schema(list(names))
    return pydantic.GetPydanticSchema(lambda *_: schema.copy())
