"""Ctrl-C that always ends a command as a KeyboardInterrupt."""

import signal
import sys
import threading
from _thread import interrupt_main
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

_RETRY_SECONDS = 0.1


@contextmanager
def sure_interrupts() -> Iterator[None]:
    """Keep Ctrl-C from being lost, or turned into another error, by compiled code that calls back to Python.

    While Numba compiles, the interrupt often lands in a callback from LLVM, which cannot pass it on.
    """
    in_charge = threading.current_thread() is threading.main_thread()
    if not in_charge or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    pressed = False
    retries: list[threading.Timer] = []
    earlier_hook = sys.unraisablehook

    def on_signal(*_: Any) -> NoReturn:
        nonlocal pressed
        pressed = True
        raise KeyboardInterrupt

    def on_lost_error(lost: Any) -> None:
        if lost.exc_type is KeyboardInterrupt:
            retries.append(threading.Timer(_RETRY_SECONDS, interrupt_main))
            retries[-1].start()
        elif not pressed:
            earlier_hook(lost)

    signal.signal(signal.SIGINT, on_signal)
    sys.unraisablehook = on_lost_error
    try:
        yield
    finally:
        for retry in retries:
            retry.cancel()
        sys.unraisablehook = earlier_hook
        signal.signal(signal.SIGINT, signal.default_int_handler)
        if pressed:
            raise KeyboardInterrupt
