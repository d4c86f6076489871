import lzma
import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.contests.kaggle.test_model_player import scripted
from tests.support.paths import FIXTURES
from wilkins.contests.kaggle.agent import Agent
from wilkins.contests.kaggle.alphabetical import AlphabeticalPlayer
from wilkins.contests.kaggle.assembly import agent_table, bundled_vocabulary
from wilkins.contests.kaggle.game import HANDSHAKE, same_keyword
from wilkins.contests.kaggle.matches import play_episode, summarise
from wilkins.contests.kaggle.table_player import TablePlayer
from wilkins.contests.kaggle.vocabulary import Vocabulary, pack_vocabulary
from wilkins_shared.errors import InvalidInput
from wilkins_shared.tables.table import Table

FIXTURE = FIXTURES / "vocabulary-1.xz"
PETS = Table(["Cat", "hen", "cod"], ["Has it fur?", "Can it swim?"], np.array([[1, 0], [0, 0], [0, 1]]))


@pytest.fixture(scope="module")
def agent():
    return Agent(AlphabeticalPlayer(bundled_vocabulary()), TablePlayer(agent_table()))


def test_the_stored_vocabulary_format():
    weights = {"car": 8, "car wash": 2, "card": 4, "éclair": 1}
    for data in (lzma.decompress(FIXTURE.read_bytes()), pack_vocabulary(weights)):
        vocabulary = Vocabulary.parse(data)
        assert dict(zip(vocabulary.words, 8 * vocabulary.weights, strict=True)) == weights
    with pytest.raises(InvalidInput, match="vocabulary 2"):
        Vocabulary.parse(b"wilkins vocabulary 2\n\n\n")


@pytest.mark.parametrize(
    "keyword", ["Teapot", "measuring cups", "paint brush", "Nairobi", "aardvark", "zipper"]
)
def test_self_play_finds_it(agent, keyword):
    episode = play_episode(agent, agent, keyword)
    assert episode.reward == 21 - len(episode.guesses) > 0
    assert len(set(episode.guesses)) == len(episode.guesses)


def test_bisection_wastes_no_question_or_guess():
    words = [f"w{number:03}" for number in range(127)]
    player = Agent(AlphabeticalPlayer(Vocabulary(words, np.ones(127))))
    rounds = [len(play_episode(player, player, word).guesses) for word in words]
    assert np.bincount(rounds).tolist() == [0, 1, 2, 4, 8, 16, 32, 64]


def test_a_heavy_word_is_guessed_first():
    player = Agent(AlphabeticalPlayer(Vocabulary(["ant", "bee", "cow"], np.array([1.0, 1, 5]))))
    assert play_episode(player, player, "cows").reward == 20


@pytest.mark.parametrize("keyword", ["giraffe", "hammer", "Paris"])
def test_the_table_takes_over_when_the_partner_declines(agent, keyword):
    episode = play_episode(agent, replace(agent, shakes_hands=False), keyword)
    assert episode.reward > 0
    assert set(episode.questions[1:]) <= set(agent.table.questions)


@pytest.mark.parametrize("always", ["yes", "no"])
def test_a_partner_who_cannot_sort_is_found_out(agent, always):
    def partner(obs, cfg):
        return "yes" if obs["questions"] == [HANDSHAKE] else always

    questions = play_episode(agent, partner, "qqq").questions
    assert set(questions[8:]) <= set(agent.table.questions)
    assert len(set(questions)) == 20


def test_the_model_takes_over_when_the_table_is_refuted():
    model, _ = scripted("Is it a toy?", "kite")
    table = TablePlayer(PETS)
    episode = play_episode(Agent(table=table, model=model), lambda *_: "no", "kite")
    assert episode.guesses[0] == "hen" and episode.guesses[-1] == "kite"
    assert episode.questions[0] in table.questions and episode.questions[-1] == "Is it a toy?"


def test_the_answerer_tries_rules_then_the_model_then_the_table():
    model, calls = scripted("no", "pardon?")
    answerer = Agent(table=TablePlayer(PETS), model=model)
    questions = ("Does it start with c?", "has it fur?", "has it fur?", "Is it blue?")
    answers = [answerer({"turnType": "answer", "keyword": "cat", "questions": [text]}) for text in questions]
    assert (answers, len(calls)) == (["yes", "no", "yes", "no"], 3)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.lists(st.text() | st.just(HANDSHAKE) | st.just("x" * 5000), max_size=22),
    st.lists(st.sampled_from(["yes", "no", "maybe", "", None]), max_size=22),
    st.lists(st.text() | st.none(), max_size=22),
    st.text(),
    st.text() | st.just("Is it " + "long " * 300 + "?") | st.just("z" * 300),
)
def test_every_move_is_legal(agent, questions, answers, guesses, keyword, reply):
    obs = {"questions": questions, "answers": answers, "guesses": guesses, "keyword": keyword}
    for player in (agent, Agent(model=scripted(reply)[0])):
        assert 0 < len(player({**obs, "turnType": "ask"})) <= 750
        assert 0 < len(player({**obs, "turnType": "guess"})) <= 100
        assert player({**obs, "turnType": "answer"}) in ("yes", "no")


def test_a_random_partner_raises_nothing(agent, caplog):
    coin = random.Random(0)
    episodes = [play_episode(agent, lambda *_: coin.choice(["yes", "no"]), "qqq") for _ in range(4)]
    assert all(len(set(game.questions)) == len(set(game.guesses)) == 20 for game in episodes)
    assert not caplog.records


def test_the_referee_counts_forfeits():
    episodes = [play_episode(Agent(), lambda *_, reply=reply: reply, "dog") for reply in ("maybe", "I know")]
    assert summarise(episodes) == {"games": 2, "wins": 1, "win_rate": 0.5, "mean_reward": 9, "forfeits": 1}


@pytest.mark.parametrize(
    ("guess", "keyword", "same"),
    [
        ("The Ice-Creams", "ice cream", True),
        ("boxes", "box", True),
        ("a cat", "cat", False),
        ("ox", "oxs", False),
    ],
)
def test_guesses_match_as_in_the_contest(guess, keyword, same):
    assert same_keyword(guess, keyword) is same
