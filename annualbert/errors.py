"""The one error that users see without a traceback."""

import warnings


class UserError(Exception):
    """Something the user can put right. The message names the file, the place and the cure."""


def warn(message: str) -> None:
    """Give the user a reason to doubt an answer."""
    warnings.warn(message, stacklevel=3)
