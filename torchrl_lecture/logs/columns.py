"""Which of a file's columns play which role."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from ..errors import UsageError

VECTORS = ("obs", "next_obs")
REQUIRED = ("obs", "action", "reward")
ROLES = (*VECTORS, "action", "reward", "episode", "step", "terminated", "truncated", "action_prob")
Roles = dict[str, list[int]]  # the positions of each role's columns


def plain(name: Any) -> str:
    """Letter case, and spaces for underscores, make no difference."""
    return re.sub(r"[\s_]+", "_", str(name).strip().lower())


def find_roles(header: Sequence[str], renamed: Mapping[str, Any]) -> tuple[Roles, list[str]]:
    """The roles that `header` fills, and the columns that it ought to have and lacks."""
    names = [plain(name) for name in header]
    roles: Roles = {}
    missing = []
    for role in ROLES:
        typed = renamed.get(role)
        wanted = [role] if typed is None else typed if isinstance(typed, list) else [typed]
        if typed is None and role in VECTORS and role not in names:
            numbered = sorted(
                (int(m[1]), m[0]) for n in names if (m := re.fullmatch(rf"{role}_(\d+)", n))
            )
            wanted = [name for _, name in numbered] or wanted
            if role == "next_obs" and not numbered and "obs" in roles:
                wanted = [f"next_{names[position]}" for position in roles["obs"]]
        absent = [str(name) for name in wanted if plain(name) not in names]
        if not absent:
            roles[role] = [names.index(plain(name)) for name in wanted]
        elif typed is not None or role in REQUIRED or len(absent) < len(wanted):
            missing += absent
    return roles, missing


def checked_roles(header: Sequence[str], renamed: Mapping[str, Any], where: str) -> Roles:
    roles, missing = find_roles(header, renamed)
    if "episode" in roles and "terminated" not in roles:
        missing.append("terminated")
    if missing:
        raise UsageError(
            f"{where} has no column {missing[0]} (it has {', '.join(header[:12])}); add it, or "
            "name yours, as in data.columns.reward=profit."
        )
    names = [plain(name) for name in header]
    for role, positions in roles.items():
        if any(names.count(names[position]) > 1 for position in positions):
            raise UsageError(f"{where} has two columns for {role}; rename one of them.")
        if role not in VECTORS and len(positions) != 1:
            raise UsageError(f"data.columns.{role} names several columns; give one.")
    return roles
