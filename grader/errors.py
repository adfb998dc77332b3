"""Whose fault a failure is decides what happens next, so each party has an error of its own."""


class BellmarkError(Exception):
    """A failure whose message is written for the person who will read it."""


class RejectedError(BellmarkError):
    """What was handed in is not a usable archive. It gets no score and uses no attempt."""


class SpecError(BellmarkError):
    """The instructor's spec is wrong."""


class GraderError(BellmarkError):
    """Bellmark or its host failed. The work is retried and shown to staff, and is never a score."""


class SpecCodeError(SpecError, GraderError):
    """The instructor's own Python failed. That refuses a spec, and in grading it is never a score."""
