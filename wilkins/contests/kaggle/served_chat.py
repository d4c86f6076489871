"""The model player's chat model, when it is on a server."""

from dataclasses import replace

from wilkins.contests.kaggle.game import MOVE_SECONDS
from wilkins.contests.kaggle.model_player import ANSWER
from wilkins.contests.kaggle.timed_chat import ChatModel, Messages
from wilkins_oracle.engines.models.chat_api import ChatApi
from wilkins_oracle.engines.models.negotiation import negotiate
from wilkins_oracle.engines.models.server import ModelServer

PLAIN_QUESTIONS = [f"{ANSWER}\nIs a lion a mammal?", f"{ANSWER}\nCan a shark fly?"]


def served_chat(model: str, url: str, api_key: str | None) -> ChatModel:
    """It sends the settings that the server takes, with thinking turned off, as the chat engine does."""
    api = negotiate(ChatApi(ModelServer(url, api_key), model, MOVE_SECONDS), PLAIN_QUESTIONS)
    api.server.pin_model()

    def chat(messages: Messages, tokens: int, temperature: float, seconds: float) -> str:
        return replace(api, timeout=seconds).write(messages, tokens, temperature).text

    return chat
