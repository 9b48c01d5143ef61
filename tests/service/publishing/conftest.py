import asyncio
import inspect

import pytest


async def _within_the_limit(test):
    """Unlike `wait_for`, this fails a test that swallows its cancellation and then returns."""
    task = asyncio.create_task(test)
    await asyncio.wait([task], timeout=180)
    assert task.done(), "the test took over 180 s"
    task.result()


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    """Run each `async def` test in an event loop of its own."""
    test = pyfuncitem.obj
    if not inspect.iscoroutinefunction(test):
        return None
    arguments = {name: pyfuncitem.funcargs[name] for name in inspect.signature(test).parameters}
    asyncio.run(_within_the_limit(test(**arguments)))
    return True
