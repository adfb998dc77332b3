"""The system calls that a program may make. Any other fails as if the kernel did not have it."""

import errno
import mmap
import os
import signal
import socket
from functools import cache

from grader.errors import GraderError

_FILES = """
    access chdir chmod close close_range copy_file_range creat dup dup2 dup3 faccessat faccessat2 fadvise64
    fallocate fchdir fchmod fchmodat fchown fdatasync fgetxattr flistxattr fstat fstatfs fsync
    ftruncate getcwd getdents getdents64 getxattr ioctl lgetxattr link linkat listxattr llistxattr lseek lstat
    mkdir mkdirat mknod mknodat newfstatat open openat pipe pipe2 pread64 preadv pwrite64 pwritev read readlink
    readlinkat readv rename renameat renameat2 rmdir sendfile stat statfs statx symlink symlinkat truncate umask
    unlink unlinkat utime utimensat utimes write writev
"""
_MEMORY = "brk get_mempolicy madvise membarrier mincore mprotect mremap msync munmap"
_PROCESSES = """
    arch_prctl capget execve exit exit_group fork futex getcpu getegid geteuid getgid getgroups getpgid getpgrp
    getpid getppid getpriority getrandom getresgid getresuid getrlimit getrusage getsid gettid getuid kill prctl
    rseq sched_get_priority_max sched_get_priority_min sched_getaffinity sched_getparam sched_getscheduler
    sched_yield set_robust_list set_tid_address setpgid setrlimit setsid sysinfo tgkill times tkill uname vfork
    wait4 waitid
"""
_WAITING = """
    alarm clock_getres clock_gettime clock_nanosleep epoll_create1 epoll_ctl epoll_pwait epoll_wait eventfd2
    getitimer gettimeofday nanosleep pause poll ppoll pselect6 restart_syscall rt_sigpending
    rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigtimedwait select setitimer sigaltstack time
"""
# A socket with an address, or one that is on its way inside another, could outlast the run.
_SOCKET_PAIRS = "getpeername getsockname getsockopt recvfrom sendto shutdown"
# A descriptor's copies and flags. A lock or a watch on a library's file would show to other runs.
_DESCRIPTOR_CONTROLS = (0, 1, 2, 3, 4, 1030)
_NEW_NAMESPACES_OR_PARENT = 0x7E028000


@cache
def seccomp_filter(*, has_cgroup: bool) -> bytes:
    """The filter as a BPF program for this machine's architecture."""
    try:
        import pyseccomp
    except (ImportError, RuntimeError) as error:
        raise GraderError("libseccomp is missing.\nInstall it: sudo apt-get install libseccomp2") from error

    rules = pyseccomp.SyscallFilter(pyseccomp.ERRNO(errno.ENOSYS))
    for name in " ".join((_FILES, _MEMORY, _PROCESSES, _WAITING, _SOCKET_PAIRS)).split():
        if pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name) >= 0:
            rules.add_rule(pyseccomp.ALLOW, name)
    # clone3 hides its flags from a filter. It stays out, and the C library falls back on clone.
    rules.add_rule(pyseccomp.ALLOW, "clone", pyseccomp.Arg(0, pyseccomp.MASKED_EQ, _NEW_NAMESPACES_OR_PARENT, 0))
    rules.add_rule(pyseccomp.ALLOW, "prlimit64", pyseccomp.Arg(0, pyseccomp.EQ, 0))
    rules.add_rule(pyseccomp.ALLOW, "socketpair", pyseccomp.Arg(0, pyseccomp.EQ, socket.AF_UNIX))
    for command in _DESCRIPTOR_CONTROLS:
        rules.add_rule(pyseccomp.ALLOW, "fcntl", pyseccomp.Arg(1, pyseccomp.EQ, command))
    if has_cgroup:
        rules.add_rule(pyseccomp.ALLOW, "rt_sigaction")
    else:
        # Ignoring SIGCHLD makes a child vanish with its CPU time uncounted. Asking for it does nothing.
        rules.add_rule(pyseccomp.ERRNO(0), "rt_sigaction", pyseccomp.Arg(0, pyseccomp.EQ, signal.SIGCHLD))
        for number in {*range(1, signal.NSIG)} - {signal.SIGCHLD}:
            rules.add_rule(pyseccomp.ALLOW, "rt_sigaction", pyseccomp.Arg(0, pyseccomp.EQ, number))
    # Shared anonymous memory can outlive its mapping, where only a cgroup would count it.
    for flag in (mmap.MAP_SHARED, mmap.MAP_ANONYMOUS):
        rules.add_rule(pyseccomp.ALLOW, "mmap", pyseccomp.Arg(3, pyseccomp.MASKED_EQ, flag, 0))

    with os.fdopen(os.memfd_create("seccomp"), "w+b") as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()
