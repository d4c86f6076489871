"""What the page shows of a table, whether it is served or exported: names, links and pictures."""

from dataclasses import dataclass
from pathlib import Path

from wilkins_shared.tables.table import Table
from wilkins_shared.tables.traits import Choice, Measure, Notes
from wilkins_solver.games.wording import subject_of

WEB_FOLDER = Path(__file__).parent.parent / "web"


@dataclass(frozen=True)
class TraitNames:
    text: str
    options: tuple[str, ...]  # none for a number
    unit: str
    questions: tuple[str, ...]  # the yes/no questions that it stands for
    signed: bool  # it is a number that can be below 0
    pictured: list[str]  # the options that have a picture


@dataclass(frozen=True)
class TableNames:
    subject: str  # what to call an item: "animal" or "thing"
    items: list[str]
    questions: list[str]
    traits: list[TraitNames]
    help: dict[str, str]
    pictures: list[str]  # the items that have one
    links: dict[str, str]
    second_names: dict[str, str]
    descriptions: dict[str, str]
    cases: int  # that the table was counted from


def names_of(table: Table) -> TableNames:
    notes = table.notes
    return TableNames(
        subject=subject_of(table.questions),
        items=table.items,
        questions=table.questions,
        traits=[_trait_names(trait, notes) for trait in table.traits],
        help=notes.help,
        pictures=list(notes.pictures),
        links={
            item: url for item, url in notes.links.items() if url.lower().startswith(("http://", "https://"))
        },
        second_names=notes.second_names,
        descriptions=notes.descriptions,
        cases=len(table.cases or ()),
    )


def _trait_names(trait: Choice | Measure, notes: Notes) -> TraitNames:
    if isinstance(trait, Measure):
        return TraitNames(trait.text, (), trait.unit, trait.questions, trait.is_signed, [])
    states = zip(trait.options, trait.questions, strict=True)
    pictured = [option for option, question in states if question in notes.state_pictures]
    return TraitNames(trait.text, trait.options, "", trait.questions, False, pictured)
