"""Choosing the cells to ask. Most never matter: "has it a shell?" is of no use once we know it is a bird."""

import time
from collections.abc import Callable

import numpy as np

from wilkins.contests.ioai.short.player import Array, Plan, Player, entropy

BATCH = 32  # cells in one call of the model
ROUNDS = 6  # in each race
SMALL_GROUP = 4  # so few animals are found as quickly by guessing as by asking
NARROW_MARGIN = 0.09  # an answer given by about this margin may go the other way in a game
NOISE = 0.002  # and so may any other, rarely


class Race:
    """Grows a tree of questions. In each group of animals, the questions race to split it most evenly."""

    def __init__(
        self,
        animals: tuple[str, ...],
        questions: tuple[str, ...],
        ask: Callable[[list[tuple[str, str]]], list[float]],  # gives each cell's margin: above 0 is a yes
        seconds: float,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.animals, self.questions, self.ask_model, self.clock = animals, questions, ask, clock
        self.started, self.deadline, self.asked = clock(), clock() + seconds, 0
        self.margins = np.full((len(animals), len(questions)), np.nan)  # NaN until a cell is asked
        self.ask([(0, column) for column in range(len(questions))][:BATCH])  # to learn the model's speed
        self.expected = np.full(self.margins.shape, np.nanmean(self.margins))

    def cells_left(self) -> float:
        """How many more cells the time allows, at the speed so far."""
        return (self.deadline - self.clock()) * self.asked / max(self.clock() - self.started, 1e-6)

    def ask(self, cells: list[tuple[int, int]]) -> None:
        """Fill in those of the (row, column) cells that are new, for as long as there is time."""
        cells = sorted(cell for cell in cells if np.isnan(self.margins[cell]))  # sorted, to share beginnings
        while cells and (room := min(BATCH, int(self.cells_left())) if self.asked else BATCH) > 0:
            batch, cells = cells[:room], cells[room:]
            names = [(self.animals[row], self.questions[column]) for row, column in batch]
            self.margins[tuple(zip(*batch, strict=True))] = self.ask_model(names)
            self.asked += len(batch)

    def estimate(self, group: Array) -> Array:
        """Some questions and some animals draw more yeses, so shift each column and row by its mean error."""
        margins, estimate = self.margins[group], self.expected[group]
        for axis, caution in ((0, 1), (1, 3)):  # caution: a mean of few cells is trusted only in part
            count = np.sum(~np.isnan(margins), axis, keepdims=True)
            estimate = estimate + np.nansum(margins - estimate, axis, keepdims=True) / (count + caution)
        return estimate

    def chances(self, group: Array) -> Array:
        """The chance of a yes in each cell: nearly 0 or 1 if it was asked, and less sure if estimated."""
        margins = self.margins[group]
        # An estimate can be wrong by a good part of the margins' spread. tanh turns a margin into a chance.
        estimated = self.estimate(group) / (0.4 * np.nanstd(margins) + NARROW_MARGIN)
        return (1 + np.tanh(np.where(np.isnan(margins), estimated, margins / NARROW_MARGIN) / 2)) / 2

    def ranking(self, group: Array, hope: float) -> Array:
        """The questions that may still split the group, best first. `hope` favours the little-known ones."""
        margins, yes = self.margins[group], self.chances(group)
        known = np.sum(~np.isnan(margins), 0)
        # How far the split is from half and half, if we give the unasked cells the benefit of the doubt.
        uneven = abs(yes.mean(0) - 0.5) - hope * (1 - known / len(group)) / np.sqrt(known + 1)
        # Answers that the model only just gave count against a question.
        shaky = np.sum(entropy(yes), 0, where=~np.isnan(margins)) / (known + 1)
        order = np.argsort(shaky / 2 - entropy(0.5 - np.maximum(uneven, 0)), kind="stable")
        useless: Array = np.all(margins > 0, axis=0) | np.all(margins <= 0, axis=0)
        return order[~useless[order]]

    def samples(self, group: Array, allowance: float) -> list[tuple[int, int]]:
        """Double what is known of the leading questions. A poor one drops back after a few cells."""
        cells: list[tuple[int, int]] = []
        for column in self.ranking(group, hope=0.2):
            if len(cells) >= allowance:
                break
            unknown = group[np.isnan(self.margins[group, column])]
            cells += [(row, column) for row in unknown[: max(2, len(group) - len(unknown))]]
        return cells

    def player(self) -> Player:
        """Grow the tree a level at a time. A group is the animals that would give the same replies."""
        plan: Plan = {}
        groups = {"": np.random.default_rng(0).permutation(len(self.animals))}
        while groups and self.cells_left() >= 1:
            # Each level still to come needs a cell an animal for its winners. The races share the rest.
            needed = sum(len(group) * max(1, np.log2(len(group) / SMALL_GROUP)) for group in groups.values())
            for _ in range(ROUNDS):
                share = (self.cells_left() / needed - 1) / ROUNDS
                self.ask([cell for g in groups.values() for cell in self.samples(g, share * len(g))])
            # The leader of each race wins, and is asked about every animal of its group.
            winners = {key: best for key, group in groups.items() for best in self.ranking(group, hope=0)[:1]}
            self.ask([(row, column) for key, column in winners.items() for row in groups[key]])
            parents, groups = groups, {}
            for replies, column in winners.items():
                group = parents[replies]
                self.expected[group] = self.estimate(group)  # the halves start from what the whole showed
                yes, no = group[self.margins[group, column] > 0], group[self.margins[group, column] <= 0]
                if len(yes) and len(no) and len(yes) + len(no) == len(group):
                    plan[replies] = "ask", self.questions[column]
                    groups |= {replies + "y": yes, replies + "n": no}
                else:
                    groups[replies] = group  # the winner did not split it after all, so race again
            groups = {replies: group for replies, group in groups.items() if len(group) > SMALL_GROUP}
        return Player(self.animals, self.questions, self.chances(np.arange(len(self.animals))), NOISE, plan)
