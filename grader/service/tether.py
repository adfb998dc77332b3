"""`python tether.py PARENT_PID SIGNAL COMMAND...` becomes COMMAND, which gets SIGNAL when its parent ends.

It is a program of its own because a parent that has threads cannot safely run code between fork and exec.
"""

import ctypes
import os
import sys

PR_SET_PDEATHSIG = 1

if __name__ == "__main__":
    parent, signal, *command = sys.argv[1:]
    if ctypes.CDLL(None, use_errno=True).prctl(PR_SET_PDEATHSIG, int(signal), 0, 0, 0) != 0:
        sys.exit(f"prctl: {os.strerror(ctypes.get_errno())}")
    if os.getppid() == int(parent):  # or else it ended before the request was made
        os.execv(command[0], command)
