"""Refusals. The web layer gives each its HTTP status; any other BellmarkError is bad input."""

from grader.errors import BellmarkError


class UnknownTokenError(BellmarkError):
    """The token is missing, wrong or revoked."""


class NotFoundError(BellmarkError):
    """It does not exist, or is not the asker's. The two are never told apart."""


class ForbiddenError(BellmarkError):
    """The asker belongs to the course, but their role does not allow this."""


class ConflictError(BellmarkError):
    """It clashes with what is already stored."""


class HeldError(BellmarkError):
    """An upload that its sender may regret was turned back, so that it uses no attempt. They may insist."""
