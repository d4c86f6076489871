"""How a table's names compare with the pools of a host of games, and which games it can play there."""

import secrets
from collections.abc import Sequence

from wilkins_shared.errors import Conflict, NotInPool
from wilkins_shared.phrases import counted, some
from wilkins_shared.tables.names import Pool
from wilkins_shared.tables.pools import Pools
from wilkins_shared.tables.table import Table

EXAMPLES = 3


class Overlap:
    """The table's items, or its questions, beside the host's."""

    def __init__(self, ours: Pool, theirs: Pool) -> None:
        self.kind = ours.kind
        self.shared = [name for name in ours.names if name in theirs]
        self.surplus = [name for name in ours.names if name not in theirs]
        self.lacking = [name for name in theirs.names if name not in ours]


class PoolMatch:
    def __init__(self, table: Table, pools: Pools, host: str) -> None:
        self.table = table
        self.pools = pools
        self.items = Overlap(table.item_pool, pools.items)
        self.questions = Overlap(table.question_pool, pools.questions)
        self._host = host

    @property
    def is_usable(self) -> bool:
        """Either side may have more names than the other, but not mostly other questions."""
        questions = self.questions
        strays = min(len(questions.surplus), len(questions.lacking))
        return bool(self.items.shared) and len(questions.shared) >= strays

    def differences(self) -> str:
        """In sentences, with counts and examples. Empty if the names are the same."""
        sentences = []
        for overlap, verb in ((self.items, "hide"), (self.questions, "answer")):
            if overlap.lacking:
                count, examples = counted(len(overlap.lacking), overlap.kind), _examples(overlap.lacking)
                sentences.append(f"The host can {verb} {count} that the table lacks: {examples}.")
            if overlap.surplus:
                count, examples = counted(len(overlap.surplus), overlap.kind), _examples(overlap.surplus)
                sentences.append(f"The table has {count} that the host lacks: {examples}.")
        return " ".join(sentences)

    def mismatch(self, outcome: str) -> Conflict:
        heading = f"The solver's table is for other pools than those of {self._host}."
        return Conflict(" ".join(filter(None, [heading, self.differences(), outcome])), cause="other_pools")

    def check_items(self, items: Sequence[str]) -> None:
        """Refuse items that the host cannot hide, or that the table could never find."""
        if strangers := list(dict.fromkeys(item for item in items if item not in self.pools.items)):
            try:
                self.pools.items.index(strangers[0])
            except NotInPool as error:
                more = f" Also missing: {_examples(strangers[1:])}." if strangers[1:] else ""
                raise NotInPool(f"{error}{more}", **error.details) from None
        if lacking := list(dict.fromkeys(item for item in items if item not in self.table.item_pool)):
            raise self.mismatch(f"It cannot find {_examples(lacking)}, so no game was started.")

    def item_to_hide(self) -> str | None:
        """A random item that the table has. None leaves the choice to the host, since any will do."""
        return secrets.choice(self.items.shared) if self.items.lacking else None


def narrow(table: Table, pools: Pools) -> Table:
    """The part of `table` that the operator's own pools name. It must have all of them."""
    overlaps = Overlap(table.item_pool, pools.items), Overlap(table.question_pool, pools.questions)
    if gaps := [f"{counted(len(o.lacking), o.kind)} ({_examples(o.lacking)})" for o in overlaps if o.lacking]:
        raise NotInPool(f"The table does not fit --pools: it lacks {' and '.join(gaps)}.")
    return table.select(pools.items.names, pools.questions.names)


def _examples(names: list[str]) -> str:
    return some([repr(name[:100]) for name in names], EXAMPLES)
