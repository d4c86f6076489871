import threading
import time

import pytest

from wilkins.contests.kaggle.agent import Agent
from wilkins.contests.kaggle.game import HANDSHAKE, View
from wilkins.contests.kaggle.timed_model import TimedModel
from wilkins.players.model import ASK, START_AFRESH, WIDEN, about_keyword
from wilkins.players.replies import candidates_in, questions_in


def scripted(*replies):
    """A player whose model gives these replies in turn, and the last message and temperature of each call."""
    calls = []

    def chat(messages, max_tokens, temperature, seconds):
        calls.append((messages[-1]["content"], temperature))
        return replies[min(len(calls), len(replies)) - 1]

    return TimedModel(lambda: chat), calls


@pytest.mark.parametrize(("noes", "nudge"), [(0, ASK), (2, ASK), (3, WIDEN), (4, WIDEN), (5, START_AFRESH)])
def test_a_run_of_noes_brings_a_nudge(noes, nudge):
    player, calls = scripted("Is it new?")
    answers = (False, False, True) + (False,) * noes
    assert player.ask(View(tuple(f"Q{n}?" for n in range(len(answers))), answers)) == "Is it new?"
    assert calls[0][0].endswith(nudge)


def test_a_declined_handshake_is_no_clue():
    player, calls = scripted("Is it new?")
    player.ask(View((HANDSHAKE, "A?", "B?"), (False,) * 3))
    assert calls[0][0].endswith(ASK) and "Alpha" not in calls[0][0]


def test_repeats_are_retried_with_more_temperature():
    player, calls = scripted("is it RED ?", "What is it made of?", "Sure! **Is it round?** That helps.")
    assert player.ask(View(("Is it red?",), (True,))) == "Is it round?"
    assert [temperature for _, temperature in calls] == [0, 0.8, 1.2]


def test_the_first_new_candidate_is_guessed():
    player, _ = scripted("Apples, a pear, plum")
    assert player.guess(View(guesses=("apple",))) == "pear"


@pytest.mark.parametrize(
    ("reply", "names"),
    [
        ("Three ideas:\n1. **A teapot**\n2) the Eiffel Tower.\n- an egg", ["teapot", "eiffel tower", "egg"]),
        ("It could be a cup, a mug, or a bowl.", ["cup", "mug", "bowl"]),
        ("I am afraid that I cannot tell yet", []),
        ("1.\n...", []),
    ],
)
def test_candidates(reply, names):
    assert candidates_in(reply) == names


def test_only_whole_yes_no_questions_are_taken():
    assert questions_in("Where is it? Question: can it fly? Is it a kind of") == ["Can it fly?"]


@pytest.mark.parametrize(("reply", "answer"), [("Yes.", True), ("No, eyes", False), ("I know not", None)])
def test_the_answerer_names_the_keyword(reply, answer):
    player, calls = scripted(reply)
    assert player.answer(r"{a}\1 kite", "Can it fly in its box?", float("inf")) is answer
    assert calls[0][0].endswith(r"Can the {a}\1 kite fly in its box?")


def test_the_keyword_always_reaches_the_model():
    assert about_keyword("Is this red?", "kite") == "We are talking about the kite. Is this red?"
    assert about_keyword("Has it a double letter?", "kite") == 'Has the word "kite" a double letter?'


@pytest.mark.timeout(30)
@pytest.mark.parametrize("fault", ["load fails", "load hangs", "call fails", "call hangs", "no text"])
def test_a_broken_model_costs_no_move(fault):
    release = threading.Event()

    def stage(name, result):
        if fault == f"{name} fails":
            raise MemoryError
        if fault == f"{name} hangs":
            release.wait()
        return result

    agent = Agent(model=TimedModel(lambda: stage("load", lambda *_: stage("call", None))))
    obs = {"questions": ["Is it big?"], "keyword": "cat"}
    moves = [agent({**obs, "turnType": turn}, {"actTimeout": 0.1}) for turn in ("ask", "answer", "guess")]
    release.set()
    assert moves == ["Is it man-made?", "no", "chair"]


def test_a_model_that_loads_late_joins_the_game():
    loaded = threading.Event()
    chat = TimedModel(lambda: loaded.wait() and (lambda *_: "here"))
    assert chat.reply([], 1, 0, time.monotonic() + 0.01) == ""
    loaded.set()
    assert chat.reply([], 1, 0, float("inf")) == "here"
