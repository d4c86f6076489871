"""Takes credentials out of what a model server says, since servers quote the key that they refuse."""

import re
from collections.abc import Iterable

HIDDEN = "[hidden]"
WORD = re.compile(r"""[^\s"',;{}]+""")
MASK = re.compile(r"\*\*|•|\.\.\.|…|[xX]{4}|\\u202[26]")  # JSON may escape • and …
PIECE = 4  # characters: as many as a masked key usually shows at each end
LEAST_REAL_KEY = 8  # a shorter one is a placeholder such as "ollama", whose pieces are in ordinary words


class Redactor:
    def __init__(self, secrets: Iterable[str]) -> None:
        self._secrets = sorted({secret for secret in secrets if secret}, key=len, reverse=True)
        self._real = [secret for secret in self._secrets if len(secret) >= LEAST_REAL_KEY]
        self._pieces = {piece for secret in self._real for piece in _pieces(secret)}

    def error(self, text: str) -> str:
        """Hide every word that could be a secret or a part of one, at the price of a few that are not."""
        for secret in self._secrets:
            text = re.sub(rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])", HIDDEN, text)
        return WORD.sub(lambda word: HIDDEN if self._is_suspect(word[0]) else word[0], text)

    def content(self, text: str) -> str:
        """Hide only whole keys, in text whose other words must stand."""
        for secret in self._real:
            text = text.replace(secret, HIDDEN)
        return text

    def _is_suspect(self, word: str) -> bool:
        return bool(self._secrets and MASK.search(word)) or not self._pieces.isdisjoint(_pieces(word))


def _pieces(text: str) -> set[str]:
    return {text[at : at + PIECE].lower() for at in range(len(text) - PIECE + 1)}
