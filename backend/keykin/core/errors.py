"""Failures that a user can act on. Their message is shown as it is, without a traceback."""


class KeykinError(Exception):
    """Something is wrong with what was asked for."""


class NotFoundError(KeykinError):
    """It does not exist, or is somebody else's: the caller cannot tell which."""


class UnavailableError(KeykinError):
    """A part that Keykin depends on is failing; the same request may work later."""


class AllowanceError(KeykinError):
    """An advertiser has used up a day's allowance; the same request will work after `seconds`."""

    def __init__(self, message: str, seconds: int) -> None:
        super().__init__(message)
        self.seconds = seconds
