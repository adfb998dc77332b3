"""A student's files, in memory."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True)
class Submission:
    name: str  # of the zip or folder
    files: Mapping[str, bytes]  # by relative POSIX path, below the enclosing folders, with no litter
    enclosing_folders: tuple[str, ...] = ()  # outermost first; a naming rule may ask about them
    empty_folders: tuple[str, ...] = ()  # a script may save its figures into one

    @cached_property
    def digest(self) -> str:
        """Identifies what a program can see, however the files were packed."""
        listing = [(path, hashlib.sha256(self.files[path]).hexdigest()) for path in sorted(self.files)]
        return hashlib.sha256(ascii((listing, sorted(self.empty_folders))).encode()).hexdigest()

    def text(self, path: str) -> str:
        """A source file's text. Comments in a legacy encoding turn into replacement characters."""
        source = self.files[path].decode("utf-8-sig", errors="replace")
        return source.replace("\r\n", "\n").replace("\r", "\n")
