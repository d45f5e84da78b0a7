"""The `placate` command."""

import signal
import sys

from ._native import command


def main() -> int:
    # Python's own handler would only note Ctrl-C for when the command is over.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return command(["placate", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
