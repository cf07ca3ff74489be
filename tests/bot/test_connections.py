import asyncio

import pytest


@pytest.mark.parametrize("in_a_pipeline", [False, True])
async def test_a_task_can_be_cancelled_at_any_moment_of_a_redis_call(store, in_a_pipeline):
    async def echo_until_cancelled():
        while not asyncio.current_task().cancelling():
            await (store.redis.pipeline().echo("old").execute() if in_a_pipeline else store.redis.echo("old"))

    for moment in range(1, 40):
        task = asyncio.create_task(echo_until_cancelled())
        for _ in range(moment):
            await asyncio.sleep(0)
        task.cancel()
        await asyncio.wait([task])

        assert task.cancelled()
        assert await store.redis.echo("new") == b"new"
