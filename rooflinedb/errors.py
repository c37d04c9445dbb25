"""Failures that are the user's to mend. The CLI prints them without a traceback."""


class RooflineError(Exception):
    """The base of every error that rooflinedb raises on purpose."""


class InputError(RooflineError):
    """A report, manifest, profile or value that cannot be used."""


class RunError(RooflineError):
    """A run that is unknown, ambiguous, or in the way of another."""


class DatabaseError(RooflineError):
    """A database that is missing, locked, damaged, or not for this release."""


class OutputError(RooflineError):
    """A file that cannot be written."""


class SettingsError(RooflineError):
    """A settings file or an environment variable that cannot be used."""


class OptionError(SettingsError):
    """A setting that was given as an option or argument, and cannot be used."""

    def __init__(self, key: str, expected: str) -> None:
        super().__init__(key, expected)
        self.key, self.expected = key, expected

    def __str__(self) -> str:
        return f"{self.key} must be {self.expected}."
