"""The model player's chat model, when it is on a server."""

from wilkins.players.model import ANSWER
from wilkins_oracle.engines.models.chat_api import ChatApi
from wilkins_oracle.engines.models.negotiation import negotiate
from wilkins_oracle.engines.models.server import ModelServer

PLAIN_QUESTIONS = [f"{ANSWER}\nIs a lion a mammal?", f"{ANSWER}\nCan a shark fly?"]


def served_model(model: str, url: str, api_key: str | None, seconds: float) -> tuple[ChatApi, str]:
    """With thinking turned off, as the chat engine has it. Also the name that every reply must now carry."""
    api = negotiate(ChatApi(ModelServer(url, api_key), model, seconds), PLAIN_QUESTIONS)
    return api, api.server.pin_model()
