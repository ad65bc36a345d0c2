"""Failures that a user can act on. Their message is shown as it is, without a traceback."""


class KeykinError(Exception):
    """Something is wrong with what was asked for."""


class NotFoundError(KeykinError):
    """It does not exist, or is somebody else's: the caller cannot tell which."""


class UnavailableError(KeykinError):
    """A part that Keykin depends on is failing; the same request may work later."""
