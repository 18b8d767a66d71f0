"""Runs a command, and strikes the first time that it comes to one of the POINTS.

    python saboteur.py BLOW MOMENT POINT WORDS...

BLOW is `kill` or `interrupt` for this process, or the id of another process to kill. MOMENT is
`before` or `after`, or, for a transaction, `committing`.
"""

import os
import signal
import sys
import threading
import time
from pathlib import Path
from zipfile import ZipFile

from neo4j import ManagedTransaction

from metabolink.cli import main
from metabolink.graph.server import LocalServer
from metabolink.graph.writer import Writer

STRUCK = "The saboteur struck."
COMMIT_SECONDS = 0.001  # enough to send a commit, and seldom enough to hear the answer


def transaction(cypher):
    """The transaction that has this text in one of its statements."""

    def has_text(writer, statements, *_):
        return any(cypher in query for query, _ in statements)

    return Writer, "transact", has_text


# Each is a class, a method of it, and a test of the call's arguments.
POINTS = {
    "storing blobs": transaction("MERGE (b:_Blob"),
    "switching tables": transaction("MERGE (s:Source"),
    "writing nodes": transaction("SET n += row"),
    "writing relationships": transaction("CREATE (a)-"),
    "removing relationships": transaction("DELETE r"),
    "setting properties aside": transaction("MERGE (a)-[kept:SET_ASIDE"),
    "merging nodes": transaction("UNWIND $merges"),
    "removing nodes": transaction("DETACH DELETE n"),
    "putting properties back": transaction("DELETE kept"),
    "marking sources ready": transaction("s.state = 'ready'"),
    "switching runs": transaction("PREDICTED"),
    "sweeping blobs": transaction("DELETE b"),
    "zipping the backup": (ZipFile, "write", lambda *_: True),
    "starting the trial server": (LocalServer, "start", lambda it, *_: it.home.name == "trial"),
    "adopting the trial's data": (Path, "rename", lambda old, _: old.parent.name == "trial"),
}


def strike(blow):
    print(STRUCK, file=sys.stderr, flush=True)
    if blow == "interrupt":
        os.kill(os.getpid(), signal.SIGINT)
        time.sleep(0.2)
    else:
        os.kill(os.getpid() if blow == "kill" else int(blow), signal.SIGKILL)


def strike_during_this_threads_commit(blow):
    commit, thread = ManagedTransaction._commit, threading.current_thread()

    def cut_off(transaction):
        if threading.current_thread() is not thread:
            return commit(transaction)
        timer = threading.Timer(COMMIT_SECONDS, strike, [blow])
        timer.start()
        commit(transaction)
        timer.join()

    ManagedTransaction._commit = cut_off


def lie_in_wait(blow, moment, point):
    owner, name, is_the_point = POINTS[point]
    original, first = getattr(owner, name), threading.Lock()

    def sabotaged(*arguments, **named):
        is_here = is_the_point(*arguments) and first.acquire(blocking=False)
        if is_here and moment == "before":
            strike(blow)
        if is_here and moment == "committing":
            strike_during_this_threads_commit(blow)
        result = original(*arguments, **named)
        if is_here and moment == "after":
            strike(blow)
        return result

    setattr(owner, name, sabotaged)


if __name__ == "__main__":
    lie_in_wait(*sys.argv[1:4])
    main(sys.argv[4:])
