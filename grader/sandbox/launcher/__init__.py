"""The preloaded interpreter. It runs as a script, and imports nothing of Bellmark's outside this folder.

Every program is a fork of it, so it must never hold a secret, a spec or a submission. It forks first, and
only the fork is told what to run.
"""
