import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wilkins_oracle.prompt import checked_template, opens_firmly, parse_reply, parse_words, user_message
from wilkins_shared.errors import InvalidInput


def test_the_contests_prompt():
    assert user_message(checked_template(None), ("  Sea Otter\n", "Can it SWIM? ")) == (
        "You are answering a question about one specific animal.\nThe animal is: sea otter.\n"
        "Answer with a single word, yes or no.\nQuestion: can it swim?"
    )


def test_braces_in_a_cell_are_text():
    template = checked_template("{{{item}}}: {question}")
    assert user_message(template, ("{question}", "{0} }{")) == "{{question}}: {0} }{"


def test_a_template_from_an_editor_is_the_clean_one():
    assert checked_template("\ufeff{item}\r\n{question}\r\n") == "{item}\n{question}"


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("", "lacks {item}"),
        ("{item} {{question}}", "lacks {question}"),
        ("{animal} {question}", "unknown field {animal}"),
        ("{item} {question} {}", "unknown field {}"),
        ("{item.upper} {question}", "unknown field {item.upper}"),
        ("{item!r} {question}", "unknown field {item!r}"),
        ("{item:>99} {question}", "unknown field {item:>99}"),
        ("{item} {question", "cannot be read"),
    ],
)
def test_bad_templates(template, message):
    with pytest.raises(InvalidInput, match=re.escape(message)):
        checked_template(template)


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("Yes.", True),
        ("**NO**", False),
        ("Not sure", False),
        ("Its eyes", True),
        ("y-e-s, no", True),
        ("Unknown, yes", False),
        ("An otter", False),
        ("Maybe", None),
        ("", None),
    ],
)
def test_replies(reply, answer):
    assert parse_reply(reply) is answer


@settings(derandomize=True, max_examples=300, deadline=None)
@given(*[st.lists(st.sampled_from(["y", "E", "s", "ye", "n", "o", " ", "é"])).map("".join)] * 2)
def test_more_text_never_changes_a_settled_reply(start, more):
    assert parse_reply(start) in (None, parse_reply(start + more))


@pytest.mark.parametrize(
    ("answer", "replies"),
    [
        (
            True,
            [
                "Yes",
                " yes.",
                "**YES**",
                "_Yes_",
                "Yes it is",
                "Normally, yes",
                "The answer is yes",
                "Yes, no doubt",
            ],
        ),
        (
            False,
            ["No", "No, it is not", "No it isn't", "Answer: no", "No\nOwls hoot", "Eyes? No.", "No - never"],
        ),
        (
            None,
            [
                "",
                "I cannot know that",
                "Not sure",
                "Its eyes",
                "Unknown",
                "None",
                "y-e-s",
                "No idea",
                "No-one knows",
            ],
        ),
        (
            None,
            [
                "Sorry, I have no",
                "There\u2019s no way",
                "Yes and no",
                "Yes/No",
                '"Yes" or "no"',
                "I can't say yes",
            ],
        ),
    ],
)
def test_replies_by_words(answer, replies):
    assert {reply: parse_words(reply) for reply in replies} == dict.fromkeys(replies, answer)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.sampled_from(["Yes.", " no,", "**No**!", "No", "yes "]),
    st.lists(st.sampled_from(["yes", "no", " ", "or", "and", "/", "idea", "not"])).map("".join),
)
def test_a_firm_opening_settles_a_reply_under_both_rules(start, more):
    assert not opens_firmly(start) or parse_words(start + more) is parse_reply(start)


def test_imports_nothing_heavy():
    code = "import sys, wilkins_oracle.prompt; print({'numpy', 'torch', 'transformers'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
