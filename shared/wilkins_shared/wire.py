"""The oracle's requests and replies, shared by its routes and its client."""

from typing import Annotated, Literal

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, StringConstraints

from wilkins_shared.game import ID_PATTERN, MAX_BUDGET
from wilkins_shared.tables.names import MAX_NAME_LENGTH

MAX_REQUEST_CELLS = 100_000
MAX_PROMPTS, MAX_PROMPT_LENGTH, MAX_WRITTEN_TOKENS = 16, 4000, 128


Text = Annotated[str, StringConstraints(max_length=MAX_NAME_LENGTH, pattern=r"\S")]
Id = Annotated[str, StringConstraints(pattern=ID_PATTERN)]
TurnNumber = Annotated[int, Field(ge=1, strict=True, description="Counts from 1, and makes a retry free.")]
Answer = Literal["yes", "no"]
Reply = Literal["yes", "no", "correct", "wrong"]
MoveKind = Literal["ask", "guess"]
Unparsed = Annotated[
    bool | None, Field(description="Present only in an open game, if the reply held neither yes nor no.")
]

ITEM_OR_ANIMAL = AliasChoices("item", "animal")
_BULK = Field(max_length=MAX_REQUEST_CELLS, fail_fast=True)


class Request(BaseModel):
    # A misspelt field must not pass for an absent one.
    model_config = ConfigDict(extra="forbid")


class Pair(Request):
    item: Text = Field(validation_alias=ITEM_OR_ANIMAL, examples=["octopus"])
    question: Text = Field(examples=["does it live in water?"])


class BulkRequest(Request):
    any_subject: bool = Field(False, description="Items outside the pools need not be animals.")


class BatchRequest(BulkRequest):
    pairs: Annotated[list[Pair], _BULK]


class GridRequest(BulkRequest):
    items: Annotated[list[Text], _BULK, Field(validation_alias=AliasChoices("items", "animals"))]
    questions: Annotated[list[Text], _BULK]


class WriteRequest(Request):
    prompts: list[Annotated[str, StringConstraints(max_length=MAX_PROMPT_LENGTH, pattern=r"\S")]] = Field(
        min_length=1, max_length=MAX_PROMPTS, fail_fast=True, examples=[["Name three kitchen tools."]]
    )
    max_tokens: int = Field(default=64, ge=1, le=MAX_WRITTEN_TOKENS, strict=True)


class NewGame(Request):
    item: Text | None = Field(default=None, validation_alias=ITEM_OR_ANIMAL, description="Random if absent.")
    id: Id | None = None
    budget: int | None = Field(default=None, ge=1, le=MAX_BUDGET, strict=True)
    open: bool = Field(
        default=False, strict=True, description="Take any item, question and guess, in free text."
    )
    seed: int | None = Field(
        default=None, strict=True, description="Picks the same item of the pool every time."
    )


class AskMove(Request):
    question: Text
    turn: TurnNumber | None = None


class GuessMove(Request):
    item: Text = Field(validation_alias=ITEM_OR_ANIMAL)
    turn: TurnNumber | None = None


class Origin(BaseModel):
    """Two sets of answers are known to agree only when both ids match."""

    oracle_id: str
    store_id: str


class OracleInfo(Origin):
    engine: str
    model: str
    revision: str | None = None
    dtype: str | None = None
    prompt: str | None = None
    decoding: str | None = None
    reads_words: bool = Field(False, description="A reply needs a whole yes or no, unlike in the contest.")
    budget: int
    move_cost: float
    about_pools: str = Field("", description="Which pools are loaded, and how to choose others.")
    notices: list[str] = Field([], description="Where the engine falls short, such as a slow path, and why.")


class PoolsReply(BaseModel):
    items: list[str]
    questions: list[str]


class AskReply(BaseModel):
    answer: Answer
    margin: float | None
    unparsed: bool = Field(False, description="Present only if the reply held neither yes nor no.")


class BulkReply(Origin):
    unparsed: list[int] = Field(description="Cells whose reply held neither yes nor no, counted row by row.")


class BatchReply(BulkReply):
    answers: list[Answer]
    margins: list[float | None]


class GridReply(BulkReply):
    answers: list[list[Answer]]
    margins: list[list[float | None]]


class WriteReply(Origin):
    texts: list[str]


class Turn(BaseModel):
    kind: MoveKind
    text: str
    reply: Reply


class HostedTurn(Turn):
    unparsed: Unparsed = None


class MoveReply(BaseModel):
    answer: Reply
    unparsed: Unparsed = None
    queries_used: int
    remaining_budget: int
    done: bool


class GameState(Origin):
    id: str
    budget: int
    move_cost: float
    queries_used: int
    remaining_budget: int
    solved: bool
    done: bool
    score: float
    open: bool = False
    history: list[HostedTurn]
    item: str | None = Field(default=None, description="Only once the game is done.")


class ErrorReply(BaseModel):
    model_config = ConfigDict(extra="allow")

    code: str
    message: str
