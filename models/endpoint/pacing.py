"""How many requests a server is sent at once, and when."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class Pace:
    def __init__(self, at_once: int) -> None:
        self.at_once = at_once
        self.replies = 0
        self._flying = 0
        self._not_before = 0.0
        self._freed = asyncio.Condition()

    def hold_off(self, seconds: float) -> None:
        """A rate limit is the account's, so every request waits for it."""
        self._not_before = max(self._not_before, time.monotonic() + seconds)

    def halve(self, from_number: int) -> None:
        """Requests that failed together halve it only once."""
        self.at_once = min(self.at_once, max(from_number // 2, 1))

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[int]:
        """Waits for room. Gives the number that were allowed at once when there was."""
        async with self._freed:
            await self._freed.wait_for(lambda: self._flying < self.at_once)
            self._flying += 1
        try:
            await asyncio.sleep(max(self._not_before - time.monotonic(), 0))
            yield self.at_once
        finally:
            async with self._freed:
                self._flying -= 1
                self._freed.notify_all()
