"""The system calls that Python's `os` lacks."""

import ctypes
import os
import signal

MOUNTS, UTS, IPC, USERS, PROCESSES, NETWORK = (1 << bit for bit in (17, 26, 27, 28, 29, 30))
CGROUPS = 1 << 25
READ_ONLY, NO_SET_ID, NO_DEVICES, NO_PROGRAMS = 1, 2, 4, 8
BIND = 0x5000  # with all that is mounted below

_SHARE_MEMORY = 0x100
_PR_SET_DUMPABLE = 4
_PR_SET_SECCOMP = 22
_PR_CAPBSET_DROP = 24
_PR_SET_NO_NEW_PRIVS = 38
_SECCOMP_MODE_FILTER = 2
_BPF_INSTRUCTION_BYTES = 8

_libc = ctypes.CDLL(None, use_errno=True)
_libc.prctl.argtypes = (ctypes.c_ulong,) * 5
_libc.mount.argtypes = (*(ctypes.c_char_p,) * 3, ctypes.c_ulong, ctypes.c_char_p)
_libc.clone.argtypes = (ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p)
_setns, _capset, _pause = _libc.setns, _libc.capset, _libc.pause
_fork = ctypes.PyDLL(None, use_errno=True).fork  # PyDLL keeps the interpreter's lock
_NO_CAPABILITIES = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()  # the format's version, and the sets
_IDLE_STACK = ctypes.create_string_buffer(1 << 16)


class Filter(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))

    def __init__(self, program: bytes) -> None:
        super().__init__(len(program) // _BPF_INSTRUCTION_BYTES, program)

    def install(self) -> None:
        _checked("seccomp", _libc.prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.addressof(self), 0, 0))


def _checked(name: str, result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), f"{name}: {os.strerror(ctypes.get_errno())}")
    return result


def join(pidfd: int, namespaces: int) -> None:
    """Only the children of this process will be in the process namespace."""
    _checked("setns", _setns(pidfd, namespaces))


def fork() -> int:
    """`os.fork` without its repairs after other threads, of which there are none. They cost as much as the fork."""
    return _checked("fork", _fork())


def start_idle_process(new_namespaces: int) -> int:
    """A child that only calls pause(). It shares our memory, so it costs a hundredth of a fork."""
    stack = ctypes.addressof(_IDLE_STACK) + len(_IDLE_STACK) // 2
    return _checked("clone", _libc.clone(_pause, stack, new_namespaces | _SHARE_MEMORY | signal.SIGCHLD, None))


def mount(source: str, target: str, kind: str, flags: int, options: str = "") -> None:
    paths = os.fsencode(source), os.fsencode(target)
    _checked(f"mount {target}", _libc.mount(*paths, kind.encode(), flags, options.encode()))


def forbid_new_privileges() -> None:
    """Neither this process nor a descendant can gain a right by executing a program."""
    capability = 0
    while _libc.prctl(_PR_CAPBSET_DROP, capability, 0, 0, 0) == 0:
        capability += 1
    _checked("no_new_privs", _libc.prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))


def drop_rights(uid: int | None) -> None:
    """A process that has joined a user namespace holds every capability there."""
    if uid is not None:
        os.setgroups([])
        os.setresgid(uid, uid, uid)
        os.setresuid(uid, uid, uid)
    _checked("capset", _capset(*_NO_CAPABILITIES))
    # Changing user hides a process's /proc entries from itself, and /dev/fd leads there.
    _checked("dumpable", _libc.prctl(_PR_SET_DUMPABLE, 1, 0, 0, 0))
