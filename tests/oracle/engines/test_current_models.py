"""Models that think, print the date or never say yes or no, and what loading one costs."""

import json
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import httpx
import pytest
from transformers import AutoTokenizer
from transformers.utils import chat_template_utils

from tests.oracle.engines.cells import CELLS, SMOL
from tests.support.services import wilkins
from wilkins.contests.ioai.short.asking import Asker
from wilkins_oracle.engines.base import ModelOptions
from wilkins_oracle.engines.models.chat import Chat
from wilkins_oracle.engines.models.local_chat import LocalChat
from wilkins_oracle.engines.models.random_weights import CHAT_TEMPLATE

THINKING_TEMPLATE = (
    "Today is {{ strftime_now('%d %B %Y') }}.\n"
    + CHAT_TEMPLATE
    + "{% if enable_thinking is defined and not enable_thinking %}<think></think>{% endif %}"
)


@pytest.fixture
def thinker(altered):
    folder = altered()
    Path(folder, "chat_template.jinja").write_text(THINKING_TEMPLATE)
    return folder


def test_every_prompt_has_thinking_off_and_one_date(thinker):
    prompts = [
        Chat(ModelOptions(thinker)).encode(CELLS[:1])[0],
        LocalChat(thinker).encode([{"role": "user", "content": "Hello"}]),
        Asker(thinker).prompts(CELLS[:1])[0],
    ]
    for text in AutoTokenizer.from_pretrained(thinker).batch_decode(list(map(list, prompts))):
        assert text.startswith("Today is 01 January 2026.") and text.endswith("<think></think>")


def test_the_oracle_id_outlasts_midnight(thinker, monkeypatch):
    class Later(datetime):
        @classmethod
        def now(cls):
            return cls(2040, 2, 3)

    today = Chat(ModelOptions(thinker)).identity("transformers", "float32")
    monkeypatch.setattr(chat_template_utils, "datetime", Later)
    chat = Chat(ModelOptions(thinker))
    assert "2040" in chat.tokenizer.apply_chat_template([{"role": "user", "content": ""}], tokenize=False)
    assert chat.identity("transformers", "float32") == today


def test_a_model_that_never_says_yes_or_no_is_refused_with_its_reply(random_model, tmp_path):
    flags = "--engine", "transformers", "--model", random_model(favoured=["Well"]), "--port", 0
    result = wilkins("oracle", "serve", *flags, "--data-dir", tmp_path, timeout=300, with_model=True)
    assert result.returncode and "Traceback" not in result.stderr
    assert "neither yes nor no" in result.stderr and "WellWell" in result.stderr


def test_the_slow_path_is_in_the_log_and_in_info(random_model, services):
    oracle = services.oracle("--engine", "transformers", "--model", random_model(family="olmo2"))
    (notice,) = httpx.get(f"{oracle.url}/info").json()["notices"]
    assert "its architecture is olmo2" in notice
    assert oracle.log.count(json.dumps(notice)) == 1


LOAD = f"""
import re, transformers.models.llama.modeling_llama
from wilkins_oracle.engines.models.weights import load_weights
# getrusage would begin at the peak of the process that started this one.
peak = lambda: int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) * 1024
before, model = peak(), load_weights({SMOL!r}, None, "cpu", "float32")
print((peak() - before) / (4 * model.num_parameters()))
"""


@pytest.mark.model
@pytest.mark.skipif(sys.platform != "linux", reason="it reads a process's peak from /proc")
def test_loading_takes_little_more_than_the_weights():
    assert float(subprocess.check_output([sys.executable, "-c", LOAD])) < 1.25
