"""The service's tables and rules.

A function that takes an `Actor` checks that actor's rights. One that takes a `Session` leaves the commit
to its caller, who rings the broker afterwards.
"""
