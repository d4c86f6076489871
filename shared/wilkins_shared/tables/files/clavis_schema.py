"""The parts of a Clavis key that Wilkins reads, under their present names and those of its first version."""

from typing import Annotated, Any, Literal, TypeVar

from pydantic import AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field
from pydantic.alias_generators import to_camel

T = TypeVar("T")
OneOrMore = Annotated[list[T], BeforeValidator(lambda value: value if isinstance(value, list) else [value])]
Text = str | dict[str, Any] | None  # or by language


class Part(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, allow_inf_nan=False)


class Described(Part):
    id: str
    description: Text = None
    description_details: Text = None
    media: OneOrMore[Any] = []


class Taxon(Described):
    scientific_name: Text = None
    vernacular_name: Text = None
    placeholder_name: Text = None
    label: Text = None  # of a form within the taxon above, such as its male
    description_url: Text = None
    is_end_point: bool | None = False
    children: list["Taxon"] | None = None


class State(Described):
    title: Text = None
    unit: Text = None


class Character(Described):
    title: Text
    type: Literal["exclusive", "non-exclusive", "numerical"] = "exclusive"
    states: OneOrMore[State] = []
    unit: Text = None
    logical_premise: Any = None


class Statement(Part):
    taxon: str = Field(validation_alias=AliasChoices("taxon", "taxonId"))
    character: str = Field(validation_alias=AliasChoices("character", "characterId"))
    value: str | float | tuple[float, float]
    frequency: float = Field(1, ge=0, le=1)
    geography: Any = Field(None, validation_alias=AliasChoices("geography", "geoDistribution"))


class Media(Part):
    id: str
    media_element: Any = None


class Clavis(Part):
    language: OneOrMore[str] = []
    taxa: list[Taxon]
    characters: list[Character]
    statements: list[Statement]
    media_elements: list[Media] = []
