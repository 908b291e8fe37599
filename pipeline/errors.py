"""The errors that gaintree raises on purpose. Each message names the cause and the way out."""


class GaintreeError(Exception):
    """The base of all of gaintree's errors. The command exits with 1."""


class InputError(GaintreeError, ValueError):
    """A file, an option or a query that can't be used. The command exits with 2."""


class EngineError(GaintreeError):
    """A statement failed in the engine."""

    def __init__(self, message: str, sql: str = "") -> None:
        super().__init__(message)
        self.sql = sql
