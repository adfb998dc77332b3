"""Entering a run's namespaces, and giving up every right before the program starts."""

import ctypes
import os
import resource

_libc = ctypes.CDLL(None, use_errno=True)

_NAMESPACES = 0x6E020000  # mount, cgroup, UTS, IPC, process and network
_USER_NAMESPACE = 0x10000000
_PR_SET_DUMPABLE = 4
_PR_SET_SECCOMP = 22
_PR_CAPBSET_DROP = 24
_PR_SET_NO_NEW_PRIVS = 38
_SECCOMP_MODE_FILTER = 2
_CAPABILITY_VERSION_3 = 0x20080522
_BPF_INSTRUCTION_BYTES = 8


class _Filter(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


def _checked(name: str, result: int) -> None:
    if result != 0:
        raise OSError(ctypes.get_errno(), f"{name}: {os.strerror(ctypes.get_errno())}")


def _prctl(*arguments: int) -> int:
    return int(_libc.prctl(*(ctypes.c_ulong(value) for value in (*arguments, 0, 0, 0, 0)[:5])))


def join(pidfd: int, *, user_namespace: bool) -> None:
    """Only the children of this process will be in the process namespace."""
    _checked("setns", _libc.setns(pidfd, _NAMESPACES | (_USER_NAMESPACE if user_namespace else 0)))


def drop_rights(uid: int | None) -> None:
    """A process that has joined a user namespace holds every capability there."""
    capability = 0
    while _prctl(_PR_CAPBSET_DROP, capability) == 0:
        capability += 1
    if uid is not None:
        os.setgroups([])
        os.setresgid(uid, uid, uid)
        os.setresuid(uid, uid, uid)
    header, empty_sets = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION_3, 0), (ctypes.c_uint32 * 6)()
    _checked("capset", _libc.capset(header, empty_sets))
    _checked("no_new_privs", _prctl(_PR_SET_NO_NEW_PRIVS, 1))
    # Changing user hides a process's /proc entries from itself, and /dev/fd leads there.
    _checked("dumpable", _prctl(_PR_SET_DUMPABLE, 1))


def set_limits(limits: dict[int, int]) -> None:
    for kind, wanted in limits.items():
        ceiling = resource.getrlimit(kind)[1]
        value = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
        resource.setrlimit(kind, (value, value))


def install_filter(program: bytes) -> None:
    rules = _Filter(len(program) // _BPF_INSTRUCTION_BYTES, program)
    _checked("seccomp", _prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.addressof(rules)))
