"""Sends a command to the office's server. Run it with no arguments to list the commands."""

# It starts anew for each command, and importing pathlib would double its time.
# ruff: noqa: PTH103, PTH104, PTH107, PTH110, PTH118, PTH120, PTH123

import os
import sys
import time

SPOOL = ".office-spool"
WAIT_SECONDS = 30


def main() -> int:
    words = [sys.stdin.buffer.read() if w == "-" else os.fsencode(w) for w in sys.argv[1:]]
    spool = os.path.join(os.path.dirname(os.path.realpath(__file__)), os.pardir, SPOOL)
    os.makedirs(spool, exist_ok=True)
    name = os.path.join(spool, os.urandom(8).hex())
    with open(name, "wb") as request:
        request.write(b"".join(word + b"\0" for word in words))
    os.rename(name, f"{name}.request")
    deadline = time.monotonic() + WAIT_SECONDS
    while not os.path.exists(f"{name}.reply"):
        if time.monotonic() > deadline:
            sys.exit("The office's server does not answer.")
        time.sleep(0.003)
    with open(f"{name}.reply", "rb") as reply:
        status, output = int(reply.read(1)), reply.read()
    os.remove(f"{name}.reply")
    (sys.stderr if status else sys.stdout).buffer.write(output + b"\n")
    return status


if __name__ == "__main__":
    sys.exit(main())
