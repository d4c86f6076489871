"""The bearer token, as both ends read it."""

from wilkins_shared.errors import InvalidInput


def clean_token(token: str | None) -> str | None:
    """Without the newline that a secrets file ends in. An error must never quote it."""
    if not token:
        return None
    token = token.strip()
    if not (token and token.isascii() and token.isprintable()):
        raise InvalidInput("The token must be printable ASCII, and not blank.")
    return token
