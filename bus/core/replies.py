"""The shapes that replies share."""

from collections.abc import Iterator
from typing import Any, ClassVar, Generic, TypeVar, overload

from pydantic import BaseModel, ConfigDict, Field

Item = TypeVar("Item")
# For budgets. Cautious: English prose has about four bytes to a token, and ids and CJK text far fewer.
BYTES_A_TOKEN = 2.5


class Model(BaseModel):
    # A client uses a handful of these in its life, so none is compiled until it is needed.
    model_config = ConfigDict(defer_build=True)


class Reply(Model):
    # Fields that hold stored text, in the form of pydantic's `exclude`. The copy kept for a retry is without them.
    erasable: ClassVar[dict[str, Any]] = {}

    warnings: list[str] = Field(default_factory=list)


class Receipt(Reply):
    """Names what a write made or changed. By the time it arrives, the write is in the log."""

    id: str
    position: int = 0


class Listing(Reply, Generic[Item]):
    """Behaves as a list of `items`. `omitted` counts the matches that the limit left out; 1,000 may mean more."""

    items: list[Item]
    omitted: int = 0

    def __iter__(self) -> Iterator[Item]:  # type: ignore[override]
        return iter(self.items)

    def __len__(self) -> int:
        return len(self.items)

    @overload
    def __getitem__(self, index: int) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> list[Item]: ...
    def __getitem__(self, index: int | slice) -> Item | list[Item]:
        return self.items[index]
