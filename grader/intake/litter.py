"""What tools leave among a student's files."""

from collections.abc import Iterable

Parts = tuple[str, ...]

_NAMES = frozenset(
    {"__macosx", ".ds_store", "thumbs.db", "desktop.ini", "__pycache__", ".ipynb_checkpoints"}
    | {".git", ".hg", ".svn", ".idea", ".vscode", ".vs", ".mypy_cache", ".pytest_cache", ".ruff_cache"}
    | {".venv", ".tox", "site-packages", "node_modules", ".matlabdrivetag", "icon\r", "icon_"}
)
_PREFIXES = ("._", "~$", ".~lock.")
# `python -m venv .` puts these beside the student's own files, so the folder cannot be dropped whole.
_VENV_CONTENTS = frozenset(
    {"pyvenv.cfg", "bin", "lib", "lib64", "include", "share", "etc", "man", "Lib", "Include", "Scripts"}
    | {".gitignore", ".lock", "CACHEDIR.TAG"}
)


class Litter:
    """Tells which paths are litter. Virtual environments go by any name, so it must see the listing."""

    def __init__(self, paths: Iterable[Parts] = ()) -> None:
        self._venvs: set[Parts] = set()
        self._condas: set[Parts] = set()
        self.notice(paths)

    def notice(self, paths: Iterable[Parts]) -> None:
        for parts in paths:
            if parts[-1] == "pyvenv.cfg":
                self._venvs.add(parts[:-1])
            elif parts[-2:] in (("bin", "activate"), ("Scripts", "activate.bat")):
                self._venvs.add(parts[:-2])
            elif "conda-meta" in parts[1:]:
                self._condas.add(parts[: parts.index("conda-meta", 1)])

    def __contains__(self, parts: Parts) -> bool:
        return self.strip(parts) != parts

    def strip(self, parts: Parts) -> Parts:
        """The path up to where litter begins: a folder that holds nothing but litter is still a folder."""
        depth = next((depth for depth in range(len(parts)) if self._begins_at(parts, depth)), len(parts))
        return parts[:depth]

    def is_environment(self, parts: Parts) -> bool:
        return parts in self._venvs

    def _begins_at(self, parts: Parts, depth: int) -> bool:
        name = parts[depth]
        return (
            name.lower() in _NAMES
            or name.startswith(_PREFIXES)
            or (name in _VENV_CONTENTS and parts[:depth] in self._venvs)
            or parts[: depth + 1] in self._condas
        )
