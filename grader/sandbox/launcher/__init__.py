"""The preloaded interpreter. It runs as a script, and imports nothing of Bellmark's outside this folder.

Every program is a fork of it, so it must never hold a secret, a spec or a submission. It is handed file
descriptors and passes them on unread.
"""
