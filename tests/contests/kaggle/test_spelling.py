import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wilkins.contests.kaggle.alphabetical import ORDER_QUESTION
from wilkins.contests.kaggle.spelling import answer_by_rule

ABOUT_ICE_CREAM = {
    True: """
        Does the keyword (in lowercase) precede "ice creams" in alphabetical order?
        Does the keyword (in lowercase) come before “Jam” in alphabetical order?
        Does the keyword come after 'ice' alphabetically?
        Does the keyword precede zebra in alphabetical order?
        In alphabetical order, does it come before the word lamp?
        Does the first letter come before 'M' in the alphabet?
        Does the keyword start with the letter 'i'?
        Does it begin with I?
        Does it start with an I?
        Does the keyword start with one of the letters 'a', 'i' or 'z'?
        Does it start with a letter between A and M?
        Does the keyword start with a letter from "a" to "i"?
        Does it start with a letter in the range A-M?
        Does it start with a letter in the first half of the alphabet?
        Does it start with a vowel?
        Does it start with "ice"?
        Does it not start with B?
        Is the first letter of the keyword I?
        Is the first letter of the keyword in the following list: ['h', 'i']?
        Is the second letter a consonant?
        Is the last letter 'm'?
        Does it end with the letter M?
        Does the keyword contain the letter "r"?
        Does the name include any of the letters x, y, or c?
        Is the letter 'a' in the keyword?
        Is there a letter E in its name?
        Does the keyword contain a space?
        Does the keyword contain the word "cream"?
        Does the keyword have more than one word?
        Is the keyword two words?
        Does it have 8 letters?
        Does it have 8 or fewer letters?
        Does it have between 5 and 9 letters?
        Is it one of the following: cake, ice cream, pie?
        Is the keyword one of the following? cake, ice-creams
        Is the keyword in this list: ["ice cream", "tea"]?
        Is it one of cake, ice cream or pie?
        Is it an ice cream?
    """,
    False: """
        Does the keyword (in lowercase) precede "ice cream" in alphabetical order?
        Does the keyword (in lowercase) precede "before" in alphabetical order?
        Does the keyword come after "ice cream" in alphabetical order?
        Does the first letter come after 'I' in the alphabet?
        Does the keyword start with the letter 'a'?
        Does it start with A?
        Does it start with a B?
        Does it start with a letter from J to Z?
        Does it start with a consonant?
        Does it end with a vowel?
        Does the keyword contain the letter "z"?
        Does it contain both the letters c and z?
        Is it a single word?
        Is the keyword longer than eight letters?
        Is it one of the following: ice, cream, pie?
        Is it one of these: tea or coffee?
        Is the keyword "cream"?
    """,
    None: """
        Is it a dessert?
        Is it one of the largest animals?
        Is it in the kitchen?
        Is it in Europe, Asia or Africa?
        Is it sweet or savoury?
        Does it contain milk?
        Does it contain vitamin C?
        Does it have a tail?
        Does it have four legs?
        Was it invented before 1900?
        Does it start with a key?
        Is it used to write letters?
        Was it invented before the alphabet?
        Does it have a "sweet" taste?
    """,
}
CASES = [
    (line.strip(), answer) for answer, text in ABOUT_ICE_CREAM.items() for line in text.strip().split("\n")
]
texts = st.text("abz \"'’-?.é(", min_size=1, max_size=8) | st.sampled_from(
    ["after", "first letter", "o’clock"]
)


@pytest.mark.parametrize(("question", "answer"), CASES)
def test_rules(question, answer):
    assert answer_by_rule("Ice Cream", question) is answer


@settings(derandomize=True, deadline=None, max_examples=300)
@given(texts, texts)
def test_order_is_pythons_whatever_the_words(keyword, pivot):
    assert answer_by_rule(keyword.upper(), ORDER_QUESTION.format(pivot)) is (keyword < pivot)


@pytest.mark.timeout(20)
@pytest.mark.parametrize(
    "lead", ["does it start with ", "is it one of ", "does it contain ", "first letter "]
)
def test_no_pattern_blows_up(lead):
    for filler in (" ", "-", "a ", '"', "a,", "the ", "("):
        assert answer_by_rule("cat", (lead + filler * 750)[:740] + "dog 9 x") is not True
