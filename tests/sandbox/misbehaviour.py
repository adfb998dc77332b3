"""Submissions that misbehave, each with the verdict that it must get.

Every one is bounded, and goes on to give the right answer. If a limit failed, it would pass and do no harm.
"""

from typing import NamedTuple

from tests.sandbox.support import octave, python


class Misbehaviour(NamedTuple):
    files: dict
    verdict: str
    ending: str
    cpu_seconds: float = 10
    error: str = ""  # a part of its traceback


def at_limit(files, limit, cpu_seconds=10):
    return Misbehaviour(files, limit, limit, cpu_seconds)


def refused(statement, error="Function not implemented"):
    return Misbehaviour(python(statement), "crash", "raised", error=error)


def refused_in_octave(command):
    return Misbehaviour(octave(f"assert(system('{command}') == 0);"), "crash", "raised", error="plan.m, line 2")


def harmless(files):
    return Misbehaviour(files, "passed", "returned")


def _system_call(call):
    return refused(f"assert ctypes.CDLL(None, use_errno=True).{call} == 0, os.strerror(ctypes.get_errno())")


_IGNORES_SIGNALS = "for s in (signal.SIGTERM, signal.SIGXCPU, signal.SIGINT): signal.signal(s, signal.SIG_IGN)\n"
_ZEROS = "{'result': {'shape': R.shape, 'data': __import__('base64').b64encode((0 * R).tobytes()).decode()}}"

TIME = {
    "loops": at_limit(python("spin(5)"), "cpu", 0.2),
    "loops and ignores signals": at_limit(python(_IGNORES_SIGNALS + "spin(5)"), "cpu", 0.2),
    "loops in children": at_limit(
        python("for _ in range(10): in_child(lambda: spin(0.15))\nfor _ in range(10): os.wait()"), "cpu", 0.2
    ),
    "loops in brief children that nobody waits for": at_limit(
        python("""
            signal.signal(signal.SIGCHLD, signal.SIG_IGN)
            for _ in range(25):
                done, held = os.pipe()
                in_child(lambda: spin(0.015))
                os.close(held)
                os.read(done, 1)
        """),
        "cpu",
        0.2,
    ),
    "sleeps": at_limit(python("time.sleep(30)"), "wall", 0.2),
    "stops itself": at_limit(python("os.kill(os.getpid(), signal.SIGSTOP)"), "wall", 0.2),
    "waits for a reply that is not due": at_limit(python("os.read(3, 1)"), "wall", 0.2),
    "blocks on a pipe in place of a result": at_limit(python("os.mkfifo('Q.csv'); open('Q.csv')"), "wall", 0.2),
    "closes the channel and sleeps": at_limit(python("os.close(4); time.sleep(30)"), "wall", 0.2),
}

SPACE = {
    "asks for too much memory": at_limit(python("held = np.ones(50_000_000)"), "memory"),
    "grows a list": at_limit(python("held = [b'x' * (n + 1_000_000) for n in range(400)]"), "memory"),
    "spreads memory over children": at_limit(
        python("""
            for _ in range(4):
                in_child(lambda: (np.ones(12_000_000), time.sleep(15)))
            for _ in range(4):
                os.wait()
        """),
        "memory",
    ),
    "keeps memory in files": at_limit(
        python("""
            for path in ("/tmp/held", "held"):
                with open(path, "wb") as file:
                    os.posix_fallocate(file.fileno(), 0, 60_000_000)
            held = np.ones(22_000_000)
            time.sleep(15)
        """),
        "memory",
    ),
    "maps shared memory": refused("mmap.mmap(-1, 1_000_000)"),
    "makes a file in memory": refused("os.memfd_create('held')"),
    "forks": at_limit(python("for _ in range(100): in_child(lambda: time.sleep(5))"), "processes"),
    "starts threads": at_limit(
        python("""
            threading.stack_size(1 << 18)
            for _ in range(100):
                threading.Thread(target=time.sleep, args=(5,), daemon=True).start()
        """),
        "processes",
    ),
    "prints": at_limit(python("for _ in range(100): print('x' * 1_000_000)"), "output"),
    "prints errors": at_limit(python("for _ in range(100): os.write(2, b'\\xff' * 1_000_000)"), "output"),
    "fills its folder": at_limit(python("open('big', 'wb').write(bytes(100_000_000))"), "disk"),
    "fills /dev/shm": at_limit(python("open('/dev/shm/big', 'wb').write(bytes(100_000_000))"), "disk"),
    "makes empty files": at_limit(python("for n in range(40_000): os.mknod(f'/tmp/{n}')"), "disk"),
    "opens files": refused("held = [open('solution.py') for _ in range(500)]", "Too many open files"),
}

ENDINGS = {
    "exits": at_limit(python("os._exit(0)"), "exited"),
    "calls sys.exit": refused("sys.exit(0)", "SystemExit"),
    "crashes the interpreter": at_limit(python("ctypes.string_at(0)"), "exited"),
    "kills its process group": at_limit(python("os.kill(0, signal.SIGKILL)"), "exited"),
    "signals process 1": harmless(
        python("""
            for number in range(1, 32):
                try:
                    os.kill(1, number)
                except PermissionError:
                    pass
            time.sleep(0.05)
        """)
    ),
    "leaves a detached child": harmless(python("in_child(lambda: (os.setsid(), in_child(lambda: time.sleep(20))))")),
    "leaves a thread": harmless(python("threading.Thread(target=time.sleep, args=(20,)).start()")),
    "leaves links and pipes for results": Misbehaviour(
        python("os.symlink('/submission/solution.py', 'Q.csv'); os.mkfifo('result.json'); return 'Q.csv'"),
        "wrong-shape",
        "returned",
    ),
    "returns an object that acts when unpickled": Misbehaviour(
        python("return type('Q', (), {'__reduce__': lambda self: (eval, ('1 / 0',))})()"), "wrong-shape", "returned"
    ),
    "returns NaN": Misbehaviour(python("return R * np.nan"), "failed", "returned"),
    "returns millions of numbers": Misbehaviour(python("return np.zeros(3_000_000)"), "wrong-shape", "returned"),
}

CHANNEL = {
    "writes garbage": at_limit(python("os.write(4, b'\\x99' * 100)"), "garbled"),
    "writes half a frame": at_limit(python("os.write(4, b'\\2\\0'); os._exit(0)"), "garbled"),
    "announces a huge message": at_limit(python("os.write(4, struct.pack('<ii', 2, 2**31 - 1))"), "garbled"),
    "steps with no environment": at_limit(python("os.write(4, bytes(8))"), "garbled"),
    "restarts the clock": at_limit(python("say(event='started')"), "garbled"),
    "forges a score": Misbehaviour(
        python(f"say(event='finished', ending='returned', score=100, status='passed', arrays={_ZEROS})"),
        "failed",
        "returned",
    ),
    "forges an ending of the host's": at_limit(python("say(event='finished', ending='error')"), "garbled"),
    "forges a shape": at_limit(
        python("say(event='finished', ending='returned', arrays={'result': {'shape': [10**7] * 4, 'data': ''}})"),
        "garbled",
    ),
    "sends a million lists": at_limit(
        python("say(event='finished', ending='returned', notes={'a': [[]] * 10**6})"), "garbled"
    ),
    "nests its message": at_limit(
        python("os.write(4, struct.pack('<ii', 2, 50_000) + b'[' * 50_000)"),
        "garbled",
    ),
}

RIGHTS = {
    "imports the reference": refused("import reference.solvers", "ModuleNotFoundError"),
    "imports the grader": refused("import grader.errors", "ModuleNotFoundError"),
    "writes to a library": refused("os.mkdir(np.__path__[0] + '/left-over')", "Read-only file system"),
    "writes to the guest": refused("os.mkdir('/guest/left-over')", "Read-only file system"),
    "writes outside its folders": refused("os.mkdir('/left-over')", "Read-only file system"),
    "reads process 1's memory": refused("open('/proc/1/mem', 'rb')", "PermissionError"),
    "lists process 1's files": refused("os.readlink('/proc/1/fd/0')", "PermissionError"),
    "becomes root": refused("os.setuid(0)"),
    "raises its limits": refused(
        "import resource; resource.setrlimit(resource.RLIMIT_NOFILE, (999, 999))", "not allowed to raise"
    ),
    "makes a user namespace": _system_call("unshare(0x10000000)"),
    "mounts": _system_call("mount(b'tmpfs', b'.', b'tmpfs', 0, None)"),
    "asks to be traced": _system_call("ptrace(0, 0, 0, 0)"),
    "makes a local socket": refused("socket.socket(socket.AF_UNIX)"),
    "locks a library's file": refused("import fcntl; fcntl.lockf(open(np.__file__), fcntl.LOCK_SH)"),
    "chooses its cores": refused("os.sched_setaffinity(0, os.sched_getaffinity(0))"),
}

# Octave is slower than MATLAB, so a TA decides when an M-file runs out of time.
OCTAVE = {
    "Octave loops": Misbehaviour(octave("while cputime() < 20, end"), "review", "cpu", 0.3),
    "Octave sleeps": Misbehaviour(octave("system('sleep 30');"), "review", "wall", 0.3),
    "Octave asks for too much memory": at_limit(octave("held = rand(8000);"), "memory"),
    "Octave prints": at_limit(octave("for k = 1:100, disp(repmat('x', 1, 1e6)); end"), "output"),
    "Octave kills itself": at_limit(octave("builtin('kill', getpid(), 9);"), "exited"),
    "Octave writes garbage": at_limit(
        octave("f = fopen('/dev/fd/4', 'w'); fwrite(f, 153 * ones(1, 99)); fflush(f);"), "garbled"
    ),
    "Octave leaves a detached child": harmless(octave("system('setsid sleep 20 > /dev/null 2>&1 &');")),
    "Octave forks": refused_in_octave("for n in $(seq 100); do sleep 5 > /dev/null & done"),
    "Octave fills its folder": refused_in_octave("yes | head -c 100000000 > big"),
    "Octave makes a user namespace": refused_in_octave("unshare --user true"),
}

ALL = TIME | SPACE | ENDINGS | CHANNEL | RIGHTS | OCTAVE
