"""The types that the functions in a cases.py take and return."""

from typing import Any

from numpy.random import RandomState as RandomState
from numpy.typing import DTypeLike as DTypeLike
from numpy.typing import NDArray

Array = NDArray[Any]
Arguments = dict[str, Any]
