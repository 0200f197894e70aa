"""The `hats` command, and `python -m hats`: replaces Python with the program that the wheel carries."""

import os
import signal
import sys
from typing import NoReturn

from ._native import PREFIX


def main() -> NoReturn:
    """Runs the command with this process's arguments."""
    # Python ignores these two, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    program = os.path.join(PREFIX, "bin", "hats")
    os.execv(program, [program, *sys.argv[1:]])


if __name__ == "__main__":
    main()
