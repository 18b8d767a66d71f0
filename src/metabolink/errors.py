"""Errors whose message is meant for the user: what went wrong, where, and what to do."""

LOAD_FIRST = "Load data with `metabolink build` or `ingest`. The demo is in --db demo."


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


class DownloadError(MetabolinkError):
    """A file could not be fetched whole."""
