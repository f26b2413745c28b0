"""A hand-out and its answer key, each one HTML file to print."""

from dataclasses import dataclass, field

from treegrowth.classroom.report import embedded, rendered
from treegrowth.figures.plot import Plot
from treegrowth.lesson import outline
from treegrowth.lesson.grading import AnswerKey
from treegrowth.lesson.speaker_notes import SPEAKER_NOTES


@dataclass
class Sheet:
    """What one step showed when it was drawn on the class's data."""

    step: outline.Step
    is_short: bool
    keys: list[AnswerKey] = field(default_factory=list)
    picture: tuple[Plot, str] | None = None
    is_waiting: bool = False
    trouble: str = ""
    """Why the step stopped early, if it did."""

    @property
    def minutes(self) -> int:
        """On the chosen route."""
        return (self.is_short and self.step.short_route_minutes) or self.step.minutes

    def saw(self, figure: Plot, caption: str) -> None:
        """Only a picture that comes before every question is kept, since a later one may show an answer."""
        if not (self.keys or self.picture):
            self.picture = figure, caption


def handout(title: str, about: str, sheets: list[Sheet], with_answers: bool) -> str:
    """The learners' copy has the pictures and room to write. The key has the answers and the speaker notes."""
    pictures = {
        sheet.step.slug: (embedded(sheet.picture[0]), sheet.picture[1])
        for sheet in sheets
        if sheet.picture and not with_answers
    }
    return rendered(
        "handout.html",
        bool(pictures),
        title=title,
        about=about,
        sheets=sheets,
        pictures=pictures,
        with_answers=with_answers,
        notes=SPEAKER_NOTES,
    )
