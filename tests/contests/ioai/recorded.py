"""Runs the hand-ins in this process, with a table's margins in place of a model."""

from wilkins.contests.ioai.filling import TimedFill
from wilkins.contests.ioai.short.player import tidy
from wilkins.contests.ioai.short.racing import Race
from wilkins_oracle.engines.recorded import RecordedEngine


def construct(source, table):
    """MySolution for the table's pools, as if `source` were pasted into a notebook cell."""
    cell = {"__name__": "__main__"}
    exec(source, cell)
    return cell["MySolution"](table.items, table.questions)


class RecordedModel:
    """Its clock is its own, and only cells advance it: by a second each, unless `pace` says otherwise."""

    def __init__(self, table, pace=lambda asked: 1):
        self.now, self.asked, self._table, self._pace = 0.0, [], table, pace

    def answer(self, cells):
        for cell in cells:
            self.now += self._pace(len(self.asked))
            self.asked.append(cell)
        return RecordedEngine(self._table).answer(cells)

    def margins(self, cells):
        return [verdict.margin for verdict in self.answer(cells)]

    def full_table(self, seconds):
        table = self._table
        return TimedFill(self, table.items, table.questions, lambda known: None, lambda: self.now).table(
            seconds
        )

    def short_player(self, seconds):
        pools = tidy(self._table.items), tidy(self._table.questions)
        return Race(*pools, self.margins, seconds, lambda: self.now).player()
