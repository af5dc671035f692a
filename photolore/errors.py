"""The errors that users see. Each message names the cause, the place and what to do."""


class PhotoloreError(Exception):
    """Base of every error that Photolore raises on purpose."""


class UsageError(PhotoloreError):
    """A wrong call or setting. The command line exits with status 2."""


class VocabularyError(UsageError):
    """A vocabulary that cannot be found or read."""


class EventError(PhotoloreError):
    """One bad event. It becomes a rejection, and the others go on."""

    def __init__(self, code: str, reason: str) -> None:
        super().__init__(reason)
        self.code = code

    def __reduce__(self) -> tuple[object, ...]:
        return EventError, (self.code, str(self))


class StateError(PhotoloreError):
    """A state that cannot be opened or written. Nothing in it was destroyed."""


class StateInUse(StateError):
    """Another process writes the state."""


class BrokerError(PhotoloreError):
    """Kafka cannot be used as configured."""
