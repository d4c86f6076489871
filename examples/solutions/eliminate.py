"""The method that the task suggests: keep the animals that fit every answer, and ask the most even split."""

from interactor import Interactor


class MySolution:
    def __init__(self, animals_pool, questions_pool):
        self.questions = sorted(questions_pool)
        self.yes = {}
        for animal in sorted(animals_pool):
            judge = Interactor(animal, animals_pool, questions_pool, budget=10**9)
            self.yes[animal] = {question for question in self.questions if judge.ask(question) == "yes"}

    def solve(self, interactor):
        for animal in self.narrow_down(interactor):
            if not interactor.is_done():
                interactor.guess(animal)

    def narrow_down(self, interactor):
        left = list(self.yes)
        while len(left) > 2 and interactor.remaining_budget() > 1:
            question = min(
                self.questions, key=lambda q: abs(2 * sum(q in self.yes[a] for a in left) - len(left))
            )
            said_yes = interactor.ask(question) == "yes"
            left = [animal for animal in left if (question in self.yes[animal]) == said_yes]
        return left
