"""An Interactor with the organisers' interface and no model: it answers from the spelling of the name.

wilkins interactor serve examples/interactor.py:Interactor --pools examples/spelling
"""


class Interactor:
    def __init__(self, gold_animal, animals_pool, questions_pool, budget=15, cost=0.02):
        self._gold = gold_animal
        self.animals_pool, self.questions_pool = set(animals_pool), set(questions_pool)
        self.budget, self.cost = budget, cost
        self.queries_used, self.solved = 0, False

    def ask(self, question):
        """Every question is like "does its name contain e?"."""
        self._charge(question, self.questions_pool)
        return "yes" if question.rstrip("?").split()[-1] in self._gold else "no"

    def guess(self, animal):
        self._charge(animal, self.animals_pool)
        self.solved = animal == self._gold
        return "correct" if self.solved else "wrong"

    def is_done(self):
        return self.solved or self.remaining_budget() == 0

    def remaining_budget(self):
        return self.budget - self.queries_used

    def _charge(self, move, pool):
        if move not in pool:
            raise ValueError(f"{move!r} is not in the pool.")
        if self.is_done():
            raise RuntimeError("The game is over.")
        self.queries_used += 1
