"""The processes that a test has started, and theirs."""

import os
import signal
import subprocess
from contextlib import suppress


def processes():
    """Each live process's id, with its parent's id and its command."""
    table = subprocess.check_output(["ps", "-Aww", "-o", "pid=,ppid=,stat=,args="], text=True)
    rows = (line.split(None, 3) for line in table.splitlines())
    return {int(pid): (int(parent), args) for pid, parent, stat, args in rows if stat[0] != "Z"}


def descendants(pid):
    table, found = processes(), [pid]
    for parent in found:
        found += [child for child, (its_parent, _) in table.items() if its_parent == parent]
    return {child: table[child][1] for child in found[1:]}


def children(pid):
    """Oldest first."""
    return sorted(child for child, (parent, _) in processes().items() if parent == pid)


def child(pid, word):
    """The one that has this word in its command, if there is one."""
    table = processes().items()
    return next((c for c, (parent, args) in table if parent == pid and word in args.split()), None)


def kill(*pids):
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
