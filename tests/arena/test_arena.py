"""`wilkins arena`, with a real oracle and mock chat servers."""

import json
import math
import shutil
import subprocess
import threading
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from tests.arena.world import QUESTIONS, THINGS, halving, knowing, muddling, playing, replies_in
from tests.oracle.engines.mock_chat import MockChat, completion, refusal
from tests.support.paths import CHECKOUT
from tests.support.services import wilkins
from wilkins import Table
from wilkins.arena.entrants import entrants_named
from wilkins.arena.players import ModelAlone
from wilkins.arena.record import Record, held_record
from wilkins.arena.standings import Entry, Game
from wilkins.launch import WILKINS, clean_environment
from wilkins.players.model import Clue
from wilkins_shared.errors import Conflict, EngineFailure, InvalidInput

KEY = "sk-4f9Qz7Lm2Xv8Rb1T"


@pytest.fixture(scope="module")
def serve():
    with ExitStack() as servers:

        def start(model):
            server = servers.enter_context(MockChat())
            server.model = model
            return server

        yield start


@pytest.fixture(scope="module")
def command(module_services, serve, tmp_path_factory):
    (things := tmp_path_factory.mktemp("list") / "things.txt").write_text("\n".join(THINGS))
    judge = module_services.oracle("--remote-url", serve(knowing).url, "--model", "judge", engine="chat")
    return "arena", things, "--oracle", judge.url


@pytest.fixture(scope="module")
def contest(command, serve, tmp_path_factory):
    out = tmp_path_factory.mktemp("contest")
    servers = {"able": serve(playing(halving)), "muddled": serve(playing(muddling)), "author": serve(knowing)}
    players = (
        "--player",
        f"muddled@{servers['muddled'].url}",
        "--player",
        f"able@{servers['able'].url}#ABLE_KEY",
    )
    arguments = *command, *players, "--wilkins", f"author@{servers['author'].url}", "--out", out
    done = wilkins(*arguments, env={"ABLE_KEY": KEY})
    assert done.returncode == 0, done.stderr
    results = json.loads((out / "transcripts.json").read_text())
    return done, {each["player"]: each for each in results["players"]}, servers, out, arguments


def moves_for(player, thing):
    return next(game["moves"] for game in player["games"] if game["thing"] == thing)


def games_asked_of(server):
    return [str(body) for body in server.bodies if replies_in(body) is not None]


def test_players_are_ranked_with_intervals(contest):
    done, players, *_ = contest
    able, muddled = players["able"], players["muddled"]
    assert (able["rank"], able["mean_score"], able["mean_queries"]) == (1, 1, 4)
    assert (muddled["rank"], muddled["solved_rate"], muddled["behind"]["mean"]) == (3, 1 / 8, 7 / 8)
    assert muddled["solved_interval"] == pytest.approx([0.022, 0.471], abs=1e-3)
    assert "1. able" in done.stdout and "the lead over muddled is 0.875" in done.stdout


def test_each_move_is_weighed_beside_the_best_question(contest):
    players = contest[1]
    halves = moves_for(players["able"], "Mt. Hood")
    assert [(move["left"], move["bits"], move["best_bits"]) for move in halves] == [
        (4, 1, 1),
        (2, 1, 1),
        (1, 1, 1),
        (1, 0, 0),
    ]
    _, again, guess, *_ = moves_for(players["muddled"], "candle")
    assert (again["bits"], again["expected_bits"], again["best_bits"]) == (0, 0, 1)
    assert again["best_question"] in QUESTIONS[1:]
    assert (guess["left"], guess["bits"]) == (3, pytest.approx(math.log2(4 / 3)))
    assert guess["expected_bits"] == pytest.approx(0.811, abs=1e-3)


def test_wasted_moves_are_flagged(contest):
    players = contest[1]
    flags = [move["flags"] for move in moves_for(players["muddled"], "brick")]
    assert flags == [[], ["repeated"], ["ruled out"], ["repeated"], ["not on the list"], *[["no move"]] * 15]
    assert moves_for(players["muddled"], "candle")[2]["flags"] == [] and players["able"]["flags"] == {}


def test_wilkins_finds_everything_from_its_own_models_predictions(contest):
    _, players, servers, out, _ = contest
    assert players["Wilkins with author"]["solved_rate"] == 1
    assert not games_asked_of(servers["author"])
    (path,) = out.glob("predictions-*.npz")
    assert sorted(Table.load(path).questions) == sorted(QUESTIONS)


def test_a_key_goes_only_to_its_own_server(contest):
    done, _, servers, out, _ = contest
    sent = {
        name: {headers["Authorization"] for _, headers, _ in each.requests} for name, each in servers.items()
    }
    assert sent == {"able": {f"Bearer {KEY}"}, "muddled": {None}, "author": {None}}
    assert not any(KEY.encode() in path.read_bytes() for path in out.iterdir())
    assert KEY not in done.stdout + done.stderr


def test_the_report_has_plots_and_keeps_names_as_text(contest):
    page = (contest[3] / "report.html").read_text()
    assert page.count("<svg") == 3 and page.count("<details>") == 3 * len(THINGS)
    assert "&lt;b&gt;flute" in page and "<b>flute" not in page


def test_a_second_run_plays_nothing_and_keeps_an_edited_report(contest, tmp_path):
    done, _, servers, out, arguments = contest
    shutil.copytree(out, copy := tmp_path / "copy")
    (copy / "report.html").write_text("my notes")
    asked = len(games_asked_of(servers["muddled"]))
    again = wilkins(*arguments[:-1], copy, env={"ABLE_KEY": KEY})
    assert again.stdout.splitlines()[:-1] == done.stdout.splitlines()[:-1]
    assert len(games_asked_of(servers["muddled"])) == asked
    assert (copy / "games.journal").read_bytes() == (out / "games.journal").read_bytes()
    assert [path.read_text() for path in copy.glob("*.before-*")] == ["my notes"]


def test_a_failure_or_a_stop_loses_no_game_and_the_run_resumes(command, serve, tmp_path):
    guesses, waiting, release = [], threading.Event(), threading.Event()

    def model(body):
        if len(replies_in(body) or ()) == len(QUESTIONS):
            guesses.append(body)
            if len(guesses) == 3:
                return 401
            if len(guesses) == 6:
                waiting.set()
                release.wait()
        return playing(halving)(body)

    arguments = [
        *map(str, command),
        "--player",
        f"able@{serve(model).url}",
        "--out",
        tmp_path,
        "--workers",
        "1",
    ]
    failed = wilkins(*arguments)
    assert failed.returncode == 2 and "replied 401" in failed.stderr
    assert len(Record(tmp_path).games) == 2
    with subprocess.Popen([*WILKINS, *arguments], env=clean_environment(), stderr=subprocess.PIPE) as stopped:
        assert waiting.wait(120)
        stopped.terminate()
        assert b"goes on from here" in stopped.communicate()[1] and stopped.returncode == 130
    release.set()
    (player,) = json.loads(wilkins(*arguments, "--json", "--no-weigh").stdout)["players"]
    assert player["best_bits"] is None and (tmp_path / "report.html").read_text().count("<svg") == 1
    assert (player["n"], player["solved_rate"]) == (8, 1)
    assert (tmp_path / "games.journal").read_text().count('"game"') == 8


def test_games_under_other_settings_are_not_mixed_in(contest, services, tmp_path):
    *_, out, (_, things, *options) = contest
    (shorter := tmp_path / "shorter.txt").write_text("\n".join(THINGS[:-1]))
    before = (out / "games.journal").read_bytes()
    for name, arguments in {
        "the list": (shorter, *options),
        "the judge": (things, *options, "--oracle", services.oracle().url),
        "the player muddled": (things, *options, "--hide-list"),
    }.items():
        refused = wilkins("arena", *arguments, env={"ABLE_KEY": KEY})
        assert refused.returncode == 2 and f"{name} was another" in refused.stderr
    assert (out / "games.journal").read_bytes() == before


def test_a_recorded_judge_a_hidden_list_and_a_model_without_questions(services, serve, tmp_path):
    (things := tmp_path / "things.txt").write_text("octopus\nowl\nlion\nkite\n")
    moves = [
        "Does it live in water?",
        "Is it sparkly?",
        "Guess: owl",
        "Guess: lion",
        "Guess: kite",
        "Octopus",
    ]
    server = serve(playing(lambda clues: moves[len(clues)]))
    mute = serve(lambda body: knowing({"messages": [{"content": ""}]}))
    players = "--player", f"model@{server.url}", "--wilkins", f"mute@{mute.url}", "--hide-list"
    judge = services.oracle(engine="recorded")
    done = wilkins("arena", things, "--oracle", judge.url, *players, "--json", cwd=tmp_path)
    guesser, model = json.loads(done.stdout)["players"]
    assert "can only guess" in done.stderr and guesser["mean_queries"] == 2.5
    assert [move["kind"] for move in moves_for(model, "octopus")[:3]] == ["ask", "pass", "guess"]
    assert [game["score"] for game in model["games"]] == [0.98, 1, 1, 1]
    assert not any("octopus" in text for text in games_asked_of(server))


@pytest.mark.parametrize(
    ("for_moves", "for_others", "failure"),
    [
        (refusal(400, "Filtered."), completion("Yes."), None),
        (completion(""), completion("Yes."), None),
        (refusal(400, "Over the context length."), completion("Yes."), "context length"),
        (completion(""), completion(""), "empty replies"),
    ],
)
def test_a_withheld_reply_loses_a_turn_but_a_failing_server_loses_nothing(
    serve, for_moves, for_others, failure
):
    server = serve(lambda body: for_others if replies_in(body) is None else for_moves)
    with ExitStack() as resources:
        player = ModelAlone(entrants_named([f"m@{server.url}"], [])[0], THINGS, True, resources)
        turns = player.play(SimpleNamespace(is_done=bool))
        if failure:
            with pytest.raises(EngineFailure, match=failure):
                next(turns)
        else:
            assert next(turns) == Clue("pass", "")


def test_one_run_at_a_time_has_a_folder(tmp_path):
    with (
        held_record(tmp_path / "new"),
        pytest.raises(Conflict, match="Another run"),
        held_record(tmp_path / "new"),
    ):
        pass
    with held_record(tmp_path / "new") as record:
        assert record.games == {}


@pytest.mark.parametrize(("reply", "interval"), [("wrong", (0, 0.658)), ("correct", (0.342, 1))])
def test_equal_scores_still_have_an_interval(reply, interval):
    entry = Entry("m", "m", [Game("cow", [Clue("guess", "cow", reply)], [])] * 2)
    assert entry.summary.score_interval == pytest.approx(interval, abs=1e-3)


def test_a_journal_of_format_1_opens(tmp_path):
    shutil.copy(CHECKOUT / "tests" / "fixtures" / "arena-v1.journal", tmp_path / "games.journal")
    record = Record(tmp_path)
    assert [turn.reply for turn in record.games["able", "brick"]] == ["yes", "no", "no", "correct"]
    record.check({"the list": THINGS})


def test_namesakes_are_told_apart_without_their_passwords():
    entrants = entrants_named(
        ["@cf/m@http://me:secret@one:81/v1", "@cf/m@https://two"], ["@cf/m@https://two"]
    )
    assert [each.name for each in entrants] == ["@cf/m at one:81", "@cf/m at two", "Wilkins with @cf/m"]
    assert "secret" not in repr(entrants)


@pytest.mark.parametrize(
    ("players", "cause"),
    [
        ([], "at least one player"),
        (["gpt"], "MODEL@URL"),
        (["http://me:secret@host"], "MODEL@URL"),
        (["m@http://host#sk-secret"], "environment variable"),
        (["m@http://me:secret@[::1/v1"], "URL"),
        (["m@http://host:99999"], "URL"),
        (["m@http://host"] * 2, "entered 2 times"),
    ],
)
def test_an_unclear_player_is_refused(players, cause):
    with pytest.raises(InvalidInput, match=cause) as refusal:
        entrants_named(players, [])
    assert "secret" not in str(refusal.value)
