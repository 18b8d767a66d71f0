"""Runs a command, and strikes at the COUNT-th call of one function.

    python saboteur.py MODULE:NAME COUNT BLOW WORDS...

BLOW is `kill` or `interrupt` for this process before the call, `kill-within` for this process a
moment into the call, or the id of a process to kill before it.
"""

import itertools
import os
import pkgutil
import signal
import sys
import threading
import time

from metabolink.cli import main

if __name__ == "__main__":
    target, count, blow, *words = sys.argv[1:]
    owner, _, name = target.rpartition("." if "." in target.partition(":")[2] else ":")
    holder = pkgutil.resolve_name(owner)
    original, calls = getattr(holder, name), itertools.count(1)

    def sabotaged(*arguments, **named):
        if next(calls) == int(count):
            if blow == "interrupt":
                os.kill(os.getpid(), signal.SIGINT)
                time.sleep(0.2)
            elif blow == "kill-within":
                threading.Timer(0.001, os.kill, (os.getpid(), signal.SIGKILL)).start()
            else:
                os.kill(os.getpid() if blow == "kill" else int(blow), signal.SIGKILL)
        return original(*arguments, **named)

    setattr(holder, name, sabotaged)
    main(words)
