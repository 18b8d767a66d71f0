"""Errors whose message is meant for the user: what went wrong, where, and what to do."""

from collections.abc import Iterable

from metabolink.wording import call, option

LOAD_FIRST = (
    f"Load data with {call('build')} or {call('ingest', 'FILE')}. "
    f"The demo is in {option('db', 'demo')}."
)


class MetabolinkError(Exception):
    """Base of every error that the command line prints without a traceback."""


class InputError(MetabolinkError):
    """A file, option or query cannot be used as given."""


class NameNotResolvedError(InputError):
    """A name matches nothing, or several things."""


class DatabaseError(MetabolinkError):
    """Neo4j cannot be started, reached or written to."""


class NotReadyError(MetabolinkError):
    """An earlier step, such as ingest or train, has to run first."""


class UnfinishedChangeError(NotReadyError):
    """The graph is part old and part new: a change to it is under way, or was cut off."""


class DownloadError(MetabolinkError):
    """A file could not be fetched whole."""


class ChoiceError(InputError):
    """The input leaves a choice open. `choices` are the values that `parameter` could have."""

    def __init__(self, message: str, parameter: str, choices: Iterable[str]) -> None:
        super().__init__(message)
        self.parameter = parameter
        self.choices = list(choices)
