"""The methods, each imported only when it is asked for."""

from importlib import import_module
from typing import TYPE_CHECKING

from photolore.errors import UsageError

if TYPE_CHECKING:
    from photolore.methods.base import Method

# Each module has a `METHOD`.
METHOD_MODULES = {
    "ridge": "ridge",
    "manzato": "manzato",
    "naive-bayes": "naive_bayes",
    "mufin": "mufin",
}


def find_method(name: str) -> "Method":
    if name not in METHOD_MODULES:
        raise UsageError(f"there is no method {name!r}; choose from {', '.join(METHOD_MODULES)}")
    return import_module(f"photolore.methods.{METHOD_MODULES[name]}").METHOD
