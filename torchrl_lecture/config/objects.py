"""Python objects that were passed in place of names.

A run folder never pickles them. It holds a token, by which this process finds them again; any
other process has to be given them anew.
"""

import uuid
from typing import Any

from ..errors import UsageError
from .tree import Config

_by_token: dict[str, Any] = {}


def remember(given: Any) -> Config:
    """What the configuration says in place of the object."""
    token = next((key for key, known in _by_token.items() if known is given), uuid.uuid4().hex)
    _by_token[token] = given
    kind = given if hasattr(given, "__qualname__") else type(given)
    return {"_target_": f"{kind.__module__}.{kind.__qualname__}", "_object_": token}


def recall(group: str, section: Config, objects: dict[str, Any]) -> Any:
    """The group's object, or None if the group is made from its `_target_`."""
    if "_object_" not in section:
        return None
    given = objects.get(group, _by_token.get(section["_object_"]))
    if given is None:
        raise UsageError(
            f"This run was given its {group} as a Python object ({section['_target_']}), which a "
            f"run folder does not store; pass it again from Python, as {group}=…."
        )
    return given
