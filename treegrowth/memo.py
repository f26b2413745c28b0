"""Results that a whole class asks for, remembered for as long as the thing that they are about."""

import threading
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, ParamSpec, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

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
    """The first argument owns the results, which must not refer back to it. Unlike lru_cache, it keeps no fit alive."""
    results: WeakKeyDictionary[Any, dict[Hashable, R]] = WeakKeyDictionary()
    lock = threading.Lock()

    @wraps(function)
    def remembering(*arguments: P.args, **named: P.kwargs) -> R:
        key = _hashable((arguments[1:], named))
        with lock:
            own = results.setdefault(arguments[0], {})
            if key in own:
                own[key] = own.pop(key)
                return own[key]
        result = function(*arguments, **named)
        with lock:
            own[key] = result
            if len(own) > MOST_PER_OWNER:
                del own[next(iter(own))]
        return result

    return remembering
