"""Importing packages that only an extra installs."""

import importlib
from typing import Any

from ocflogic.support.errors import OcfError


def require(module: str, extra: str) -> Any:
    """Import `module`, or say which extra brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise OcfError(
            f"this needs {module.partition('.')[0]}, which comes with the extra ocflogic[{extra}]: "
            f'run pip install ".[{extra}]" in the project\'s folder'
        ) from error
