"""One suite for three Interactors: the contest's, as its rules describe it, and our two drop-ins."""

import random

import numpy as np
import pytest

from tests.contests.ioai.contest import ContestInteractor
from wilkins import LocalInteractor, LocalOracle, OracleClient, RemoteInteractor, Rules, Table

ANIMALS = ["Lion", "Great White Shark", "émeu"]
QUESTIONS = ["Is it a mammal?", "can it swim?"]
TABLE = Table(ANIMALS, QUESTIONS, np.array([[1, 1], [0, 1], [0, 0]]))
BAD_MOVES = [None, 3, b"lion", ["lion"], "", "  ", "dodo", "lio", "lion\0", "\ud800", "x" * 100_000]


def contest_game(hidden, budget=15):
    def says_yes(animal, question):
        return TABLE.answers[TABLE.item_pool.index(animal), TABLE.question_pool.index(question)]

    return ContestInteractor(hidden, ANIMALS, QUESTIONS, says_yes, budget)


@pytest.fixture(scope="module")
def client(module_services, tmp_path_factory):
    path = tmp_path_factory.mktemp("table") / "table.npz"
    TABLE.save(path)
    with OracleClient(module_services.oracle("--table", path, engine="recorded").url) as opened:
        yield opened


@pytest.fixture(scope="module", params=["contest", "local", "remote"])
def new_game(request):
    if request.param == "contest":
        yield contest_game
    elif request.param == "remote":
        client = request.getfixturevalue("client")
        yield lambda hidden, budget=15: RemoteInteractor(client, item=hidden, budget=budget)
    else:
        with LocalOracle(table=TABLE) as oracle:
            yield lambda hidden, budget=15: LocalInteractor(hidden, oracle.pools(), oracle, Rules(budget))


def state(game):
    counts = game.queries_used, game.remaining_budget(), game.budget, game.cost
    return *counts, game.solved, game.is_done(), game.score(), list(game.history)


def test_a_new_game_is_untouched(new_game):
    assert state(new_game("lion")) == (0, 15, 15, 0.02, False, False, 0.0, [])


def test_a_won_game_records_its_moves_stripped_and_lowercased(new_game):
    game = new_game(" great white SHARK ")
    assert game.ask(question="  IS IT A MAMMAL?\n") == "no"
    assert game.ask("can it swim?") == "yes"
    assert game.guess(animal="ÉMEU") == "wrong"
    assert game.guess("Great White Shark" + " " * 2000) == "correct"
    assert (game.solved, game.is_done(), game.remaining_budget()) == (True, True, 11)
    assert game.score() == pytest.approx(0.92)
    assert game.history == [
        ("ask", "is it a mammal?", "no"),
        ("ask", "can it swim?", "yes"),
        ("guess", "émeu", "wrong"),
        ("guess", "great white shark", "correct"),
    ]


@pytest.mark.parametrize(("last_guess", "score"), [("lion", 0.7), ("émeu", 0.0)])
def test_repeats_are_charged_and_the_last_move_can_win(new_game, last_guess, score):
    game = new_game("lion")
    assert {game.ask("can it swim?") for _ in range(14)} == {"yes"}
    game.guess(last_guess)
    assert (game.is_done(), game.remaining_budget(), game.score()) == (True, 0, pytest.approx(score))


@pytest.mark.parametrize("ended", [False, True])
def test_a_bad_move_is_a_free_value_error_even_after_the_end(new_game, ended):
    game = new_game("lion")
    game.guess("lion" if ended else "émeu")
    before = state(game)
    for move, other_pool in ((game.ask, "lion"), (game.guess, "can it swim?")):
        for text in [*BAD_MOVES, other_pool]:
            with pytest.raises(ValueError) as raised:
                move(text)
            assert not isinstance(raised.value, RuntimeError)
    assert state(game) == before


@pytest.mark.parametrize("guess", ["lion", "émeu"])
def test_a_move_after_the_end_is_a_runtime_error(new_game, guess):
    game = new_game("lion", budget=1)
    game.guess(guess)
    before = state(game)
    for move, text in ((game.ask, "can it swim?"), (game.guess, guess), (game.guess, "lion")):
        with pytest.raises(RuntimeError):
            move(text)
    assert state(game) == before


def outcome(game, kind, text):
    try:
        return getattr(game, kind)(text)
    except (ValueError, RuntimeError) as error:
        return isinstance(error, ValueError), isinstance(error, RuntimeError)


@pytest.mark.parametrize("seed", range(5))
def test_random_play_matches_the_contest_move_for_move(new_game, seed):
    choose = random.Random(seed).choice
    hidden = choose(ANIMALS)
    ours, theirs = new_game(hidden, 6), contest_game(hidden, 6)
    for _ in range(25):
        move = choose(["ask", "ask", "guess"]), choose([*ANIMALS, *QUESTIONS * 2, choose(BAD_MOVES)])
        assert outcome(ours, *move) == outcome(theirs, *move)
        assert state(ours) == state(theirs)


def test_a_remote_game_can_be_joined_half_way(client):
    first = RemoteInteractor(client, item="lion")
    first.ask("Is it a mammal?")
    joined = RemoteInteractor(client.url, first.game_id)
    assert state(joined) == state(first)
    assert joined.guess("lion") == "correct"
    assert client.game(first.game_id).score == pytest.approx(joined.score())
