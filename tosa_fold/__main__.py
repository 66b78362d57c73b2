"""The process around the command."""

import gc
import os
import sys
from contextlib import suppress


def main() -> None:
    gc.disable()  # nearly all that is allocated lives to the end
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin, on the cores that we need
    try:
        from tosa_fold.cli.command import command

        status = command(prog_name="tosa-fold")
    except KeyboardInterrupt:
        status = 130
    except SystemExit as exit:
        status = exit.code
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError):
            stream.flush()
    os._exit(status or 0)  # taking a large graph apart object by object would only cost time


if __name__ == "__main__":
    main()
