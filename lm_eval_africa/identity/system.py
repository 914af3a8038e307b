"""A system as a result records it."""

from dataclasses import dataclass, replace
from typing import Literal, Self

Kind = Literal["weights", "baseline", "predictions", "server", "unseen"]


@dataclass(frozen=True)
class System:
    name: str
    fingerprint: str
    # "unseen" is a model in this process whose weights we cannot reach.
    kind: Kind
    # Whether the user chose the name.
    named: bool = False

    @property
    def is_pinned(self) -> bool:
        """Whether the fingerprint covers the model itself. For the other kinds we take the user's word."""
        return self.kind in ("weights", "baseline")

    @property
    def identity(self) -> tuple[str, ...]:
        """Equal for two results of one system."""
        return (self.kind, self.name) if self.named and not self.is_pinned else (self.fingerprint,)

    def called(self, name: str | None) -> Self:
        return replace(self, name=name, named=True) if name else self
