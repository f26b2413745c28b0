"""Results that a whole class asks for, remembered for as long as the thing that they are about."""

import threading
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, ParamSpec, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import LRUCache

P = ParamSpec("P")
R = TypeVar("R")
MOST_PER_OWNER = 48


def _hashable(value: Any) -> Hashable:
    if isinstance(value, dict):
        return tuple(map(_hashable, value.items()))
    if isinstance(value, list | tuple):
        return tuple(map(_hashable, value))
    return value.tobytes() if isinstance(value, np.ndarray) else value


def memo(function: Callable[P, R]) -> Callable[P, R]:
    """Cache a function's results for as long as its first argument lives. They must not refer back to it."""
    results: WeakKeyDictionary[Any, LRUCache[Hashable, R]] = WeakKeyDictionary()
    lock = threading.Lock()

    @wraps(function)
    def remembering(*arguments: P.args, **named: P.kwargs) -> R:
        key = _hashable((arguments[1:], named))
        with lock:
            own = results.setdefault(arguments[0], LRUCache(MOST_PER_OWNER))
            if key in own:
                return own[key]
        result = function(*arguments, **named)
        with lock:
            own[key] = result
        return result

    return remembering
