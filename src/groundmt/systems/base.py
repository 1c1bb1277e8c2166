"""What a kind of system says of itself, for the config, the plan, the tables and the report."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Annotated, Any, ClassVar, NamedTuple, Self

from pydantic import Field, PrivateAttr, model_validator

from groundmt.btg.settings import GrammarSettings
from groundmt.corpus.mixtures.mixture import BACKWARDS, Mixture
from groundmt.settings.base import Name, Settings
from groundmt.storage.paths import Inputs, Paths
from groundmt.systems.opened import TranslationSystem
from groundmt.vision.detectors import needs_detector

MASKING_KEYS = "degradation", "entities", "tag_lexicon"
"""The corpus's settings that say which words can be seen."""

ANY_KIND = "any"
"""The role of a part that may be of any kind."""

Weight = Annotated[float, Field(gt=0, le=1000)]


class SystemContext(NamedTuple):
    """What a system must know of the rest of the config."""

    names: Collection[str] = ()
    """The names of all systems."""
    kinds: Mapping[str, type["SystemSettings"]] = {}
    seeds: tuple[int, ...] = ()
    """The seeds that an ensemble of one system's seeds takes."""
    train: str = ""
    backwards: bool = False
    """Whether the system translates from the target to the source, for a monolingual set."""

    def directed(self, name: str) -> str:
        """The name of another system, in this one's direction."""
        return name + BACKWARDS if self.backwards else name


class Traits(NamedTuple):
    """What the plan, the metrics and the report need to know of how a system works."""

    role: str = ""
    """The kind in whose place it can be a part of another system, if any."""
    regions: str = "none"
    """What it sees of a picture, as a value of `network.regions`, or a filler's views."""
    search: Settings = Settings()
    """The settings that change its translations without changing its model."""
    grammar: GrammarSettings | None = None
    """The grammar of its derivations, if it has any to show."""
    runs_network: bool = False
    embeds_words: bool = False
    """Whether it needs the word embedder in order to translate."""
    has_seeds: bool = True
    """Whether each seed gives another run."""
    use_of_val: str = ""
    """How val has shaped its model, if it has, as in "weights were tuned"."""
    corpus_keys: tuple[str, ...] = ()
    """The corpus's settings that shape its model, beside those that shape all pairs."""
    pretrained: tuple[str, ...] = ()
    """The pretrained models through which it has outside data."""

    def can_be(self, role: str) -> bool:
        """Whether the system can be another's part in the place of one of the kind `role`."""
        return ANY_KIND in (role, self.role) or role == self.role

    @property
    def sees_pictures(self) -> bool:
        return self.regions != "none"

    @property
    def sees_objects(self) -> bool:
        """Whether the system sees a detector's objects, and not just the whole picture."""
        return needs_detector(self.regions)


class SystemSettings(Settings):
    """A system of the config. A kind's fields are the keys that it reads."""

    opened_as: ClassVar[type[TranslationSystem] | None] = None
    """The class that opens this kind's model folders."""
    has_model: ClassVar[bool] = True
    """Whether the system has a model folder, and not only translations."""
    is_network: ClassVar[bool] = False
    """Whether it is one network, which has a learning curve and attention to show."""
    fills_masks: ClassVar[bool] = False
    """Whether it trains a filler, and so gives its parts a source with no masks."""
    method_keys: ClassVar[tuple[str, ...]] = ()
    """The keys that name a row's method, and so must have an effect even if they are inherited."""
    implied_by: ClassVar[str] = ""
    """A key that makes a system of this kind without `kind`."""

    degraded: bool = False
    """Train and test on the degraded source."""
    _parts: dict[str, "SystemSettings"] = PrivateAttr(default_factory=dict)
    _context: SystemContext = PrivateAttr(SystemContext())
    _resolve: Callable[[str], "SystemSettings"] = PrivateAttr()

    # Its place in the config.

    @model_validator(mode="after")
    def _require_the_kinds_own_key(self) -> Self:
        if self.implied_by and not getattr(self, self.implied_by):
            raise ValueError(f"a system of this kind needs `{self.implied_by}`")
        return self

    def resolved(self, context: SystemContext, resolve: Callable[[str], "SystemSettings"]) -> Self:
        """The system with its parts, which `resolve` finds by name, and what follows from them."""
        self._context, self._resolve = context, resolve
        self._parts = {name: resolve(name) for _, name in self.part_names()}
        return self

    @classmethod
    def keys_of_stored(cls, card: Mapping[str, Any], parts: list[str]) -> dict[str, Any]:
        """The config keys that describe a stored model, from its card and its subfolders' names."""
        return {}

    def part_names(self) -> list[tuple[str, str]]:
        """The role and the name of each system that this one is made of."""
        return []

    def parts(self) -> dict[str, "SystemSettings"]:
        """The systems that this one is made of, by name."""
        return self._parts

    def named_paths(self) -> list[str]:
        """The user's model folders or translations that the system takes, as patterns."""
        return []

    def problem(self) -> str | None:
        """Why the system cannot be built, if it cannot. This is asked only of those in tables."""
        return None

    def idle_on_text(self, targets: Callable[[], list[str]]) -> str | None:
        """A setting that the training text is too short for. `targets` reads its translations."""
        return None

    # How it is built and run.

    def start_system(self) -> str | None:
        """The system from whose model this one's training starts."""
        return None

    def mixture(self) -> Mixture | None:
        """What the system is trained on, unless that is the corpus's training set as it stands."""
        return Mixture((self._context.train,), (1,), True) if self._context.backwards else None

    def inputs(self, paths: Paths) -> Inputs:
        """What the system is built from, beside the pairs and their pictures' objects."""
        return {}

    @property
    def traits(self) -> Traits:
        """How the system works. A kind starts from these, which follow from its parts."""
        parts = [part.traits for part in self._parts.values()]
        return Traits(
            regions=next((part.regions for part in parts if part.sees_pictures), "none"),
            runs_network=any(part.runs_network for part in parts),
            embeds_words=any(part.embeds_words for part in parts),
            corpus_keys=MASKING_KEYS if self.degraded else (),
            pretrained=tuple(sorted({name for part in parts for name in part.pretrained})),
        )

    # What a reader is told.

    def description(self) -> str:
        """One line that tells a reader of the report what the system is."""
        return (type(self).__doc__ or "").partition("\n")[0]

    @classmethod
    def notes(cls, systems: Mapping[str, Self]) -> Iterable[str]:
        """What a table says about its systems of this kind."""
        return ()


class TrainedSystem(SystemSettings):
    """A system that is trained on sets of the corpus."""

    train_on: tuple[Name, ...] | dict[Name, Weight] = ()
    """The [sets to train on](building.md#more-data), or each with its weight; else `train`."""

    def mixture(self) -> Mixture | None:
        """The sets of `train_on`. A set that is listed twice has a weight of 2."""
        weights = Counter(self.train_on or [self._context.train])
        if weights == {self._context.train: 1} and not self._context.backwards:
            return None
        return Mixture(tuple(weights), tuple(map(float, weights.values())), self._context.backwards)
