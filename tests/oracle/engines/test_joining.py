import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.oracle.engines.cells import CELLS, SMOL
from wilkins_oracle.engines.base import ModelOptions
from wilkins_oracle.engines.models import joining
from wilkins_oracle.engines.models.chat import Chat
from wilkins_oracle.engines.models.joining import Joiner
from wilkins_oracle.prompt import of_any_subject

TEMPLATES = [
    None,
    "{item}{question}",
    "{item} {question}",
    "{question}: {item}",
    "{item}'{question}{question}",
]
PARTS = ["lion", "is it a mammal?", "s", "ing", " ", "\n", ":", "'", "1", "é", "́", "🦁", "<|im_end|>", "<"]
texts = st.lists(st.sampled_from(PARTS), max_size=4).map("".join)


@pytest.fixture(scope="module", params=["tiny", pytest.param(SMOL, marks=pytest.mark.model)])
def chats(request, tiny):
    model = tiny if request.param == "tiny" else request.param
    return [Chat(ModelOptions(model, template=template)) for template in TEMPLATES]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(texts | texts.map(of_any_subject), texts), max_size=6))
def test_joined_ids_are_the_tokenizers(chats, cells):
    for chat in chats:
        assert chat.encode(cells) == chat.encode_whole(cells)


def test_known_names_are_not_tokenised_again(chats, monkeypatch):
    chat = chats[0]
    expected = chat.encode_whole(CELLS)
    chat.encode([(item, "") for item, _ in CELLS] + [("eel", question) for _, question in CELLS])
    monkeypatch.setattr(chat, "tokenizer", None)
    assert chat.encode(CELLS) == expected


def test_a_tokenizer_that_looks_far_back_fails_the_trial():
    def encode(cells):
        return [
            [*item.encode(), 1, 2, *question.encode(), int("otter" in item and "swim" in question)]
            for item, question in cells
        ]

    assert not Joiner(encode).passes_trial()


def test_the_cache_is_bounded(chats, monkeypatch):
    monkeypatch.setattr(joining, "MOST_KEPT", 3)
    joiner = Joiner(chats[0].encode_whole)
    for cell in CELLS:
        assert joiner.encode([cell]) == chats[0].encode_whole([cell])
        assert len(joiner._tails) <= 4
