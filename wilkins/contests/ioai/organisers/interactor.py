"""What a solution gets from `import interactor`. It loads no model of its own."""

from collections.abc import Iterable

from wilkins.contests.ioai.organisers.borrowing import SharesModel
from wilkins.contests.ioai.organisers.contest import Contest
from wilkins_oracle.engines.base import DEFAULT_MODEL
from wilkins_oracle.prompt import CONTEST_TEMPLATE
from wilkins_shared.errors import GameOver, InvalidInput, NotInPool
from wilkins_shared.game import Referee, Rules
from wilkins_shared.tables.names import name_key

QUERY_BUDGET = Rules.budget
QUERY_COST = Rules.move_cost
DEFAULT_LLM = DEFAULT_MODEL
JUDGE_PROMPT = CONTEST_TEMPLATE.replace("{item}", "{animal}")


class _AnyRules(Rules):
    def __post_init__(self) -> None:
        """Nothing plans for these games, so their budget needs no limit."""


class Interactor(SharesModel):
    """Its state is in plain attributes, since solutions that build a table reset them."""

    _counts_cells = True

    def __init__(
        self,
        gold_animal: str,
        animals_pool: Iterable[str],
        questions_pool: Iterable[str],
        budget: int = QUERY_BUDGET,
        cost: float = QUERY_COST,
        model_name: str = DEFAULT_LLM,  # ignored: the command's options choose who answers
    ) -> None:
        self.gold = name_key(gold_animal)
        self.animals_pool = set(map(name_key, animals_pool))
        self.questions_pool = set(map(name_key, questions_pool))
        self.budget, self.cost = budget, cost
        self.queries_used, self.solved = 0, False
        self.history: list[tuple[str, str, str]] = []

    def ask(self, question: str) -> str:
        question = self._admitted(question, self.questions_pool, "question")
        return self._charged("ask", question, "yes" if self._llm_yes_no(question) else "no")

    def guess(self, animal: str) -> str:
        animal = self._admitted(animal, self.animals_pool, "animal")
        self.solved = animal == self.gold
        return self._charged("guess", animal, "correct" if self.solved else "wrong")

    def is_done(self) -> bool:
        return self._referee().done

    def remaining_budget(self) -> float:
        return self._referee().remaining

    def score(self) -> float:
        return self._referee().score

    def _llm_yes_no(self, question: str) -> bool:
        """It has the organisers' name, since some solutions call it to get round the budget."""
        return Contest.current.says_yes(self.gold, question, counted=self._counts_cells)

    def _referee(self) -> Referee:
        return Referee(_AnyRules(self.budget, self.cost), self.queries_used, self.solved)

    def _admitted(self, move: str, pool: set[str], kind: str) -> str:
        if not isinstance(move, str):
            raise InvalidInput(f"A move must be a string, not {type(move).__name__}.")
        if (name := name_key(move)) not in pool:
            raise NotInPool(f"{move[:100]!r} is not in the {kind} pool.")
        if self.is_done():
            raise GameOver("The game is over.")
        return name

    def _charged(self, kind: str, text: str, reply: str) -> str:
        self.queries_used += 1
        self.history.append((kind, text, reply))
        return reply
