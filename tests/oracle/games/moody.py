"""An Interactor that misbehaves as the file `mood` says, and writes its calls to the file `calls`."""

import os
import sys
import time
from pathlib import Path

FOLDER = Path(os.environ["MOODY_FOLDER"])


def mood():
    return (FOLDER / "mood").read_text()


def note(*words):
    with (FOLDER / "calls").open("a") as calls:
        print(*words, file=calls)


class Moody:
    busy = False

    def __init__(self, gold_animal, animals_pool, questions_pool, budget=6, cost=0.1):
        if mood() == "unloadable":
            raise OSError("the weights are missing")
        if budget == 13:
            raise ValueError("that budget is unlucky")
        self.gold, self.budget, self.cost = gold_animal, budget, cost
        (FOLDER / "pid").write_text(str(os.getpid()))
        note("new", gold_animal, budget)

    def ask(self, question):
        assert not Moody.busy, "two calls overlap"
        Moody.busy = True
        time.sleep(0.005)
        Moody.busy = False
        note("ask", self.gold, question)
        match mood():
            case "refuse":
                raise ValueError(f"I know too little of {self.gold.title()}s")
            case "raise":
                raise KeyError(self.gold)
            case "exit":
                sys.exit(self.gold)
            case "die":
                os._exit(7)
            case "hang":
                time.sleep(600)
            case "chatter":
                return f"Well, a {self.gold}..."
            case "boolean":
                return True
            case "contrary":
                return "no"
        return " Yes\n"

    def guess(self, animal):
        return "correct" if animal in (self.gold, "koala") else "wrong"
