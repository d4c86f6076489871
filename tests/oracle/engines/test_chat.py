import math
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers.processors import TemplateProcessing

from tests.oracle.engines.cells import CELLS, SMOL
from wilkins_oracle.engines.base import ModelOptions
from wilkins_oracle.engines.models.chat import Chat, Reply
from wilkins_oracle.prompt import CONTEST_TEMPLATE, of_any_subject, user_message
from wilkins_shared.cells import Verdict
from wilkins_shared.errors import EngineFailure, InvalidInput, TooLarge

CONTROL_TOKENS = ["<|im_start|>", "<|IM_END|>", "<|endoftext|>", "<tool_call>"]


@pytest.fixture(scope="module", params=["tiny", pytest.param(SMOL, marks=pytest.mark.model)])
def chat(request, tiny):
    return Chat(ModelOptions(tiny if request.param == "tiny" else request.param))


def chat_text(chat, cell):
    messages = [{"role": "user", "content": user_message(CONTEST_TEMPLATE, cell)}]
    return chat.tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True)


def test_ids_equal_the_contest_oracles(chat):
    cells = [*CELLS, ("émeu 🐦", "a < b | c?"), ("", "")]
    assert chat.encode(cells) == [chat.tokenizer(chat_text(chat, cell)).input_ids for cell in cells]


def test_a_tokenizer_that_adds_bos_does_not_double_the_templates(tiny):
    chat = Chat(ModelOptions(tiny))
    expected = chat.encode(CELLS)
    start = ("<|im_start|>", expected[0][0])
    chat.tokenizer.backend_tokenizer.post_processor = TemplateProcessing("<|im_start|> $A", None, [start])
    assert chat.tokenizer(chat_text(chat, CELLS[0])).input_ids[:2] == [start[1]] * 2
    assert chat.encode(CELLS) == expected


@settings(derandomize=True, max_examples=60, deadline=None)
@given(*[st.lists(st.sampled_from([*CONTROL_TOKENS, "<", "|im_end|>", "\n", "yes"])).map("".join)] * 2)
def test_control_tokens_stay_text(chat, item, question):
    plain, ids = chat.encode([("lion", "can it fly?"), (item, question)])
    controls = chat.tokenizer.added_tokens_decoder
    assert [token for token in ids if token in controls] == [token for token in plain if token in controls]
    assert chat.tokenizer.decode(ids) == chat_text(chat, (item, question))


def test_a_lone_surrogate_is_encoded(chat):
    assert chat.encode([("\ud800", "x")]) == chat.encode([("?", "x")])


def test_a_long_prompt_is_refused(chat):
    with pytest.raises(TooLarge, match="limit of 1019"):
        chat.encode([("lion", "🦁" * 1000)])


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("Yes", Verdict(True, 3.0)),
        ("no", Verdict(False, 3.0)),  # the answer stands against its margin
        ("Its eyes", Verdict(True)),
        ("Not", Verdict(False)),
        ("Well<|im_end|>", Verdict(False, parsed=False)),
        ("Well<|im_end|>Yes", Verdict(False, parsed=False)),
    ],
)
def test_verdicts(chat, text, verdict):
    assert chat.verdict(Reply(chat.tokenize([text])[0], [1.0, 5.0, 2.0, -math.inf])) == verdict


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("Yes", Verdict(True, 3.0)),
        ("No idea", Verdict(False, parsed=False)),
        ("Its eyes", Verdict(False, parsed=False)),
    ],
)
def test_verdicts_on_other_subjects(chat, text, verdict):
    cells, tokens = [(of_any_subject("kettle"), "is it hot?")], chat.tokenize([text])[0]
    assert chat.verdicts(cells, [Reply(tokens, [1.0, 5.0, 2.0, -math.inf])]) == [verdict]
    assert not chat.settled_for(cells)(tokens[:1])


def test_an_overflow_is_no_answer(chat):
    with pytest.raises(EngineFailure, match="not finite"):
        chat.verdict(Reply(chat.labels[-1:], [0.0] * 4, finite=False))
    with pytest.raises(EngineFailure, match="prints only"):
        chat.verdict(Reply(chat.tokenize(["!"])[0] * 5, [0.0] * 4))


def test_all_that_decides_an_answer_is_in_the_identity(tiny, altered):
    def oracle_id(model=tiny, engine="a", dtype="float32", **options):
        return Chat(ModelOptions(model, **options)).identity(engine, dtype).oracle_id

    assert oracle_id() == oracle_id(template=CONTEST_TEMPLATE + "\n")
    others = [oracle_id(engine="b"), oracle_id(dtype="float16"), oracle_id(template="{item} {question}")]
    assert len({oracle_id(), *others}) == 4

    folder = Path(altered())
    before = oracle_id(str(folder))
    weights = (folder / "model.safetensors").read_bytes()
    (folder / "model.safetensors").write_bytes(weights[:-1] + bytes([weights[-1] ^ 1]))
    assert oracle_id(str(folder)) != before


@pytest.mark.model
def test_a_branch_is_pinned_to_its_commit():
    revision = Chat(ModelOptions(SMOL)).identity("a", None).revision
    assert len(revision) == 40
    assert Chat(ModelOptions(SMOL, revision)).identity("a", None).revision == revision


def test_a_model_without_a_chat_template(altered):
    folder = altered()
    Path(folder, "chat_template.jinja").unlink()
    with pytest.raises(InvalidInput, match="no chat template"):
        Chat(ModelOptions(folder))
