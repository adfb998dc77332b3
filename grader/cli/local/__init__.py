"""The commands that need the full package, because they grade, serve or read specs on this machine."""
