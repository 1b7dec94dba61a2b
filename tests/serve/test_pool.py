"""When searchers are opened and closed."""

import asyncio
import threading

import pytest

from clesearch import InputError
from clesearch.serve.catalogue import Choice
from clesearch.serve.pool import CannotOpen, SearcherPool

EN, DE, FI, IT = (Choice(code, "hybrid") for code in ("en", "de", "fi", "it"))


class Stub:
    def __init__(self, choice):
        self.choice, self.current, self.closed = choice, True, False

    def is_current(self):
        assert threading.current_thread() is not threading.main_thread(), "on the event loop"
        return self.current

    def close(self):
        assert not self.closed
        self.closed = True


def itself(searcher):
    assert not searcher.closed
    return searcher


def test_opening_happens_once_and_one_at_a_time_and_holds_up_nobody_else():
    opened, gate = [], threading.Event()

    def slow(choice):
        opened.append(choice)
        assert choice == EN or gate.wait(30)
        return Stub(choice)

    async def scenario():
        pool = SearcherPool(slow, EN)
        waiting = asyncio.gather(*(pool.run(choice, itself) for choice in [DE, FI] * 50))
        await asyncio.sleep(0.1)
        assert (await pool.run(EN, itself)).choice == EN and FI not in opened
        gate.set()
        assert len(set(await waiting)) == 2 and opened == [EN, DE, FI]
        pool.close()

    asyncio.run(scenario())


def test_default_is_reopened_while_new_languages_are_being_opened():
    gate = threading.Event()

    def slow(choice):
        assert choice == EN or gate.wait(30)
        return Stub(choice)

    async def scenario():
        pool = SearcherPool(slow, EN)
        old = await pool.run(EN, itself)
        waiting = asyncio.gather(pool.run(DE, itself), pool.run(FI, itself))
        await asyncio.sleep(0.1)
        old.current = False
        assert await pool.run(EN, itself) is not old and old.closed and not waiting.done()
        gate.set()
        await waiting
        pool.close()

    asyncio.run(scenario())


def test_an_update_closes_the_searchers_that_nobody_asks_for():
    async def scenario():
        pool = SearcherPool(Stub, EN)
        used = [await pool.run(choice, itself) for choice in (EN, DE, FI)]
        for searcher in used:
            searcher.current = False
        await pool.run(EN, itself)
        assert all(searcher.closed for searcher in used)
        pool.close()

    asyncio.run(scenario())


def test_least_recently_used_goes_but_never_the_default():
    async def scenario():
        pool = SearcherPool(Stub, EN, size=3)
        used = {choice: await pool.run(choice, itself) for choice in (EN, DE, FI, DE, IT)}
        assert [choice for choice, searcher in used.items() if searcher.closed] == [FI]
        pool.close()
        assert all(searcher.closed for searcher in used.values())

    asyncio.run(scenario())


def test_outdated_searcher_is_closed_after_its_last_request():
    async def scenario():
        pool, begun, gate = SearcherPool(Stub, EN), threading.Event(), threading.Event()
        old = await pool.run(EN, itself)
        slow = asyncio.create_task(pool.run(EN, lambda searcher: begun.set() or (gate.wait(30) and itself(searcher))))
        assert await asyncio.to_thread(begun.wait, 30)
        old.current = False
        assert await pool.run(EN, itself) is not old and not old.closed
        gate.set()
        assert await slow is old and old.closed
        pool.close()

    asyncio.run(scenario())


def test_failed_opening_is_tried_again():
    errors = [InputError("damaged")]

    def flaky(choice):
        if choice == DE and errors:
            raise errors.pop()
        return Stub(choice)

    async def scenario():
        pool = SearcherPool(flaky, EN)
        with pytest.raises(CannotOpen):
            await pool.run(DE, itself)
        assert (await pool.run(DE, itself)).choice == DE
        pool.close()

    asyncio.run(scenario())
