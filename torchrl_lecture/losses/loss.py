"""The base of every loss."""

import inspect
from numbers import Real
from typing import TYPE_CHECKING, Any

from torch import nn

from ..errors import UsageError, suggest


class Loss(nn.Module):
    """`loss(model, batch)` is a scalar to minimise, written for one run.

    Annotated class attributes are its settings, which the constructor takes by name:
    with `kappa: float = 1.0` in the class, both `MyLoss(kappa=2)` and `+loss.kappa=2` work.
    """

    def __init__(self, **settings: Any) -> None:
        super().__init__()
        known = self.setting_names()
        for name in settings.keys() - known:
            hint = suggest(name, known) if known else "it has none."
            raise UsageError(f"{type(self).__name__} has no setting {name}; {hint}")
        for name in known:
            if name not in settings and not hasattr(self, name):
                raise UsageError(f"{type(self).__name__} needs a value; add +loss.{name}=….")
            setattr(self, name, settings[name] if name in settings else getattr(self, name))

    if TYPE_CHECKING:  # the job attaches networks, such as `critic` and `dual`

        def __getattr__(self, name: str) -> Any: ...

    def numbers(self) -> dict[str, float]:
        """Its numeric attributes, whether they were set in the class or in a constructor."""
        own = sorted(set(dir(self)) - set(dir(nn.Module())))
        found = {name: inspect.getattr_static(self, name, None) for name in own if name[0] != "_"}
        return {name: float(value) for name, value in found.items() if isinstance(value, Real)}

    @classmethod
    def setting_names(cls) -> list[str]:
        ours = [base for base in cls.__mro__ if issubclass(base, Loss)]
        return sorted({name for base in ours for name in inspect.get_annotations(base)})
