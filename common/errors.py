"""Errors that users see. Each message is in Chinese and names the place and the remedy."""


class RailQAError(Exception):
    """A failure that commands and pages show as a message, without a traceback."""


class InputError(RailQAError):
    """A question, file or option that the user must correct."""


class Conflict(InputError):
    """A change to something that someone else has changed first."""


class ModelError(RailQAError):
    """A model that is missing, damaged or cannot be trained."""


class StorageError(RailQAError):
    """A home that cannot be read or written."""


class DownloadError(ModelError):
    """A pretrained model that the hub did not give."""
