"""Who enters, as the command line names them: MODEL@URL, and then perhaps #VARIABLE for the server's key."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from wilkins_oracle.engines.models.server import base_url
from wilkins_shared.errors import InvalidInput

_ENTRY = re.compile(r"(?P<model>.+?)@(?P<url>https?://[^#\s]+)(?:#(?P<variable>.*))?", re.IGNORECASE)


@dataclass(frozen=True)
class Entrant:
    name: str
    model: str
    plans: bool  # whether Wilkins chooses the moves
    url: str = field(repr=False)
    api_key: str | None = field(repr=False)


def entrants_named(alone: Sequence[str], with_wilkins: Sequence[str]) -> list[Entrant]:
    """Namesakes are told apart by their servers' addresses."""
    entrants = [_parsed(text, False) for text in alone] + [_parsed(text, True) for text in with_wilkins]
    if not entrants:
        raise InvalidInput("Name at least one player, with --player MODEL@URL or --wilkins MODEL@URL.")
    names = Counter(each.name for each in entrants)
    entrants = [_with_address(each) if names[each.name] > 1 else each for each in entrants]
    name, times = Counter(each.name for each in entrants).most_common(1)[0]
    if times > 1:
        raise InvalidInput(f"{name} is entered {times} times.")
    return entrants


def _parsed(text: str, plans: bool) -> Entrant:
    """No message quotes the text, which may hold a password."""
    if not (entry := _ENTRY.fullmatch(text.strip())):
        raise InvalidInput("A player is MODEL@URL, such as llama3.2@http://127.0.0.1:11434/v1.")
    model, url, variable = entry.groups()
    if variable is not None and not os.environ.get(variable):
        raise InvalidInput(
            f"What follows # for {model} must name an environment variable that holds its key."
        )
    base_url(url)  # so that a bad one is refused before any server is called
    name = f"Wilkins with {model}" if plans else model
    return Entrant(name, model, plans, url, os.environ[variable] if variable else None)


def _with_address(entrant: Entrant) -> Entrant:
    return replace(entrant, name=f"{entrant.name} at {base_url(entrant.url).netloc.decode()}")
