"""Bounds the memory that large requests take together."""

from wilkins_shared.errors import Overloaded

FREE_BYTES = 2**15  # any one move or question is smaller, so it never needs room


class Room:
    """Space for `size` bytes of requests. It belongs to the event loop, and so has no lock.

    No request counts as more than `largest`, so any request fits when it is alone.
    """

    def __init__(self, size: int, largest: int) -> None:
        self.free = size
        self.largest = min(largest, size)


class Lease:
    """One request's share of a room, held until its reply is sent."""

    def __init__(self, room: Room) -> None:
        self._room = room
        self._held = 0

    def cover(self, size: int) -> None:
        """Grow to `size` bytes, or refuse the request."""
        more = min(size, self._room.largest) - self._held
        if size <= FREE_BYTES or more <= 0:
            return
        if more > self._room.free:
            raise Overloaded("The queue is at its limit, so there is no room for a request of this size yet.")
        self._room.free -= more
        self._held += more

    def release(self) -> None:
        self._room.free += self._held
        self._held = 0
