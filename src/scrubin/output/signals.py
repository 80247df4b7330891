"""Keeps Ctrl-C from landing in the middle of a write."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Holds back SIGINT and SIGTERM until the block ends. Other threads never get them, and need nothing."""
    held: list[int] = []
    is_main = threading.current_thread() is threading.main_thread()
    handled = [each for each in (signal.SIGINT, signal.SIGTERM) if is_main and callable(signal.getsignal(each))]
    handlers = {each: signal.signal(each, lambda number, _: held.append(number)) for each in handled}
    try:
        yield
    finally:
        for each, handler in handlers.items():
            signal.signal(each, handler)
        if held:
            signal.raise_signal(held[0])
