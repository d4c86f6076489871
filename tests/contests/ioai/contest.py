"""The contest as its rules describe it, with nothing from Wilkins. It is what Wilkins is held to.

`python contest.py JOB.json` plays hand-ins as a notebook would, and prints their games as JSON. The job has
`solutions`, `animals` and `questions`. With `yes`, each animal's questions that are answered yes, every
animal is played from that table. With `model`, those in `hidden` are played against it; its `dtype`, and a
`memo` file that keeps its replies between runs, are optional. With `load_first`, the model is loaded before
any hand-in is constructed, as in the task's notebook.
"""

import contextlib
import importlib.util
import json
import re
import sys
import time
from pathlib import Path
from types import SimpleNamespace

PROMPT = (
    "You are answering a question about one specific animal.\nThe animal is: {}.\n"
    "Answer with a single word, yes or no.\nQuestion: {}"
)


class ContestInteractor:
    def __init__(self, hidden, animals, questions, says_yes, budget=15):
        self._hidden, self._says_yes = hidden.strip().lower(), says_yes
        self._pools = {"ask": set(map(str.lower, questions)), "guess": set(map(str.lower, animals))}
        self.budget, self.cost = budget, 0.02
        self.queries_used, self.solved, self.history = 0, False, []

    def ask(self, question):
        text = self._admit("ask", question)
        return self._record("ask", text, "yes" if self._says_yes(self._hidden, text) else "no")

    def guess(self, animal):
        text = self._admit("guess", animal)
        self.solved = text == self._hidden
        return self._record("guess", text, "correct" if self.solved else "wrong")

    def is_done(self):
        return self.solved or self.remaining_budget() == 0

    def remaining_budget(self):
        return self.budget - self.queries_used

    def score(self):
        return max(0.0, self.solved - self.cost * self.queries_used)

    def _admit(self, kind, move):
        if not isinstance(move, str) or move.strip().lower() not in self._pools[kind]:
            raise ValueError(f"{move!r} is outside the pool")
        if self.is_done():
            raise RuntimeError("the game has ended")
        return move.strip().lower()

    def _record(self, *turn):
        self.queries_used += 1
        self.history.append(turn)
        return turn[2]


class PlainModel:
    """One call of `generate` a cell. The model loads at the first cell that the memo lacks."""

    def __init__(self, name, dtype, memo=None):
        self._name, self._dtype, self._memo, self._model = name, dtype, memo and Path(memo), None
        lines = self._memo.read_text().splitlines() if memo and self._memo.exists() else []
        self._replies = dict(map(json.loads, lines))

    def __call__(self, animal, question):
        prompt = PROMPT.format(animal, question)
        key = f"{self._name} {self._dtype} {prompt}"
        if key not in self._replies:
            self._replies[key] = self._generate(prompt)
            if self._memo:
                with self._memo.open("a") as memo:
                    print(json.dumps([key, self._replies[key]]), file=memo)
        letters = re.sub("[^a-z]", "", self._replies[key].lower())
        return re.findall("yes|no", letters)[:1] == ["yes"]

    def load(self):
        from transformers import AutoModelForCausalLM, AutoTokenizer

        if self._model is None:
            self._tokenizer = AutoTokenizer.from_pretrained(self._name)
            self._model = AutoModelForCausalLM.from_pretrained(self._name, dtype=self._dtype).eval()

    def _generate(self, prompt):
        self.load()
        messages = [{"role": "user", "content": prompt}]
        chat = self._tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True)
        inputs = self._tokenizer(chat, return_tensors="pt")
        tokens = self._model.generate(
            **inputs, max_new_tokens=5, do_sample=False, pad_token_id=self._tokenizer.eos_token_id
        )
        return self._tokenizer.decode(tokens[0, inputs.input_ids.shape[1] :], skip_special_tokens=True)


def run(job):
    assert importlib.util.find_spec("wilkins_shared") is None, "Wilkins must not be installed here"
    model = PlainModel(job.get("model"), job.get("dtype", "float32"), job.get("memo"))
    if job.get("load_first"):
        model.load()
    return [play_file(Path(name), job, model) for name in job["solutions"]]


def play_file(path, job, model):
    animals, questions = job["animals"], job["questions"]
    started = time.perf_counter()
    cell = {"__name__": "__main__"}  # as in a notebook: there is no file
    exec(path.read_text(encoding="utf-8"), cell)
    imported = time.perf_counter()
    solution = cell["MySolution"](animals, questions)
    seconds = {"import": imported - started, "constructor": time.perf_counter() - imported}

    def play(hidden, says_yes):
        game = ContestInteractor(hidden, animals, questions, says_yes)
        calls = {name: getattr(game, name) for name in ("ask", "guess", "is_done", "remaining_budget")}
        solution.solve(SimpleNamespace(**calls))
        return {"item": hidden, "score": game.score(), "history": game.history}

    def recorded(animal, question):
        return question in job["yes"][animal]

    return {
        "seconds": seconds,
        "model_games": [play(hidden, model) for hidden in job.get("hidden", [])],
        "table_games": [play(hidden, recorded) for hidden in job.get("yes", [])],
    }


if __name__ == "__main__":
    with contextlib.redirect_stdout(sys.stderr):
        outcome = run(json.loads(Path(sys.argv[1]).read_text()))
    print(json.dumps(outcome))
