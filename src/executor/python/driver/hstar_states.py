"""Equality, formatting and pickling of the user's states."""

from __future__ import annotations

import copy
import io
import pickle
import re
from collections import deque
from collections.abc import Hashable, Mapping
from types import ModuleType
from typing import Any

PRIMITIVE_TYPES = (str, int, float, bool, bytes, type(None))
compared_fields: dict[type, list[str]] = {}
# Classes whose instances the problem creates once and then reuses, such as the rooms of a map.
identity_classes: set[type] = set()


def get_fields(state: Any) -> dict[str, Any]:
    slots = [name for base in type(state).__mro__ for name in getattr(base, "__slots__", ())]
    slot_values = {name: getattr(state, name) for name in slots if hasattr(state, name)}
    return {**slot_values, **getattr(state, "__dict__", {})}


def has_equality(state_type: type) -> bool:
    return any("__eq__" in vars(base) for base in state_type.__mro__[:-1])


def is_compared(state: Any, field: str) -> bool:
    """Returns true if the `==` of `state` depends on `field`. It often ignores a parent."""
    try:
        modified = copy.copy(state)
        object.__setattr__(modified, field, object())
        return not modified == state
    except Exception:
        return True


def make_state_key(state: Any) -> Hashable:
    """Returns a hashable key for `state`. Two keys are equal exactly if their states are equal."""
    state_type = type(state)
    if state_type in PRIMITIVE_TYPES or state_type in identity_classes:
        return state  # type: ignore[no-any-return]
    if isinstance(state, (tuple, list, deque)):
        return tuple([make_state_key(part) for part in state])
    if isinstance(state, (set, frozenset)):
        return frozenset(map(make_state_key, state))
    if isinstance(state, Mapping):
        return frozenset(
            (make_state_key(key), make_state_key(value)) for key, value in state.items()
        )
    if hasattr(state, "tolist") or state_type is bytearray:
        return make_state_key(list(state) if state_type is bytearray else state.tolist())
    defines_equality = has_equality(state_type)
    fields = get_fields(state)
    # An enumeration member has `_name_`, and is its own key.
    if (defines_equality and isinstance(state, Hashable)) or not fields or "_name_" in fields:
        return state  # type: ignore[no-any-return]
    if defines_equality and state_type not in compared_fields:
        compared_fields[state_type] = [name for name in fields if is_compared(state, name)] or list(
            fields
        )
    return state_type, *(
        make_state_key(fields.get(name)) for name in compared_fields.get(state_type, sorted(fields))
    )


def format_state(state: Any) -> str:
    if isinstance(state, str):
        return state
    text = repr(state)
    if " object at 0x" in text:
        text = (
            str(state)
            if " object at 0x" not in str(state)
            else f"{type(state).__name__}{get_fields(state)}"
        )
    # Remove memory addresses, which differ between runs.
    return " ".join(re.sub(r" at 0x[0-9a-fA-F]+", "", text).split())


def list_objects(root: Any) -> list[Any]:
    """Returns the instances without `__eq__` that are reachable from `root`, in a fixed order."""
    instances = []
    visited = set()
    queue = deque([root])
    while queue:
        item = queue.popleft()
        if type(item) in PRIMITIVE_TYPES or id(item) in visited:
            continue
        visited.add(id(item))
        if isinstance(item, dict):
            queue.extend([*item, *item.values()])
        elif isinstance(item, (list, tuple, deque, set, frozenset)):
            queue.extend(item)
        elif not callable(item) and not isinstance(item, ModuleType):
            instances += [] if has_equality(type(item)) else [item]
            queue.extend(get_fields(item).values())
    return instances


class StatePickler:
    """Pickles states. An object that `module` references is stored as an index, and not copied."""

    def __init__(self, module: ModuleType) -> None:
        self.module_objects = list_objects(
            [value for name, value in vars(module).items() if name[:2] != "__"]
        )
        self.indices = {id(item): index for index, item in enumerate(self.module_objects)}

    def dumps(self, state: Any) -> bytes:
        if not identity_classes:
            return pickle.dumps(state)
        indices = self.indices
        file = io.BytesIO()

        class Pickler(pickle.Pickler):
            def persistent_id(self, item: Any) -> int | None:
                return indices.get(id(item)) if type(item) in identity_classes else None

        Pickler(file).dump(state)
        return file.getvalue()

    def loads(self, data: bytes) -> Any:
        if not self.module_objects:
            return pickle.loads(data)
        module_objects = self.module_objects

        class Unpickler(pickle.Unpickler):
            def persistent_load(self, index: int) -> Any:
                return module_objects[index]

        return Unpickler(io.BytesIO(data)).load()
