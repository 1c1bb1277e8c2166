"""What `check` finds of each set's pictures."""

from collections.abc import Iterator
from pathlib import Path

from groundmt.corpus.pictures.folders import PictureFolders
from groundmt.corpus.pictures.manifest import describe_absence, survey_pictures, unreadable
from groundmt.pipeline.plans.plan import Plan
from groundmt.runtime import InputError, first_few


class SurveyedPictures:
    """Opens every picture of the sets that name any."""

    def __init__(self, plan: Plan) -> None:
        self._corpus, self._origin, locations = plan.corpus, plan.pictures.origin, plan.locations
        self._places = {
            split: PictureFolders(folders)
            for split in plan.corpus.all_sets
            if locations.image_list(split) and (folders := locations.picture_folders(split))
        }
        self._surveys = {
            split: survey_pictures(Path(str(locations.image_list(split))), places)
            for split, places in self._places.items()
        }

    def lines(self) -> Iterator[str]:
        """How many pictures can be read, in all and in each set."""
        readable = {
            (str(self._places[split]), row.image): bool(row.file)
            for split, survey in self._surveys.items()
            for row in survey.pictures
        }
        if self._surveys:
            yield f"Pictures: {sum(readable.values()):,} of {len(readable):,} can be read"
        for split, (pictures, problems, is_absent) in self._surveys.items():
            if is_absent:
                yield f"  {split}: {self._absence(split)}"
                continue
            yield f"  {split}: {len(pictures) - len(problems):,} of {len(pictures):,}"
            if others := [row.image or "no picture" for row in pictures if not row.file]:
                yield f"    The others (missing: {self._corpus.missing}): {first_few(others)}"

    def unusable_sets(self) -> list[str]:
        """The sets that would stop a target which looks at their pictures."""
        missing = self._corpus.missing
        has_folder = any(f.is_dir() for places in self._places.values() for f in places.folders)

        def is_unusable(split: str) -> bool:
            if not (survey := self._surveys.get(split)):
                return missing != "blank" or not self._surveys
            if missing == "error" or not has_folder:
                return bool(survey.problems)
            return missing == "drop" and len(survey.problems) == len(survey.pictures)

        return list(filter(is_unusable, self._corpus.all_sets))

    def refuse_faults(self) -> None:
        """Raise an error for pictures that are damaged or missing.

        It is no fault to lack pictures that others publish, or a whole set beside the training's.
        """
        for split, (pictures, problems, is_absent) in self._surveys.items():
            if self._origin(split) or (is_absent and split != self._corpus.train):
                continue
            if is_absent:
                raise InputError(f"Check `pictures`: {self._absence(split)}")
            if problems:
                raise unreadable(split, problems, len(pictures), "")

    def _absence(self, split: str) -> str:
        pictures = self._surveys[split].pictures
        return describe_absence(split, pictures, self._places[split], self._origin(split))
