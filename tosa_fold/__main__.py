"""The command's process. All that tunes the interpreter is here, so that the library changes nothing in its host."""

import gc
import os
import sys
from contextlib import suppress
from importlib.util import find_spec, module_from_spec

from tosa_fold import archive


def main() -> None:
    gc.disable()  # nearly all that is allocated lives to the end
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin, on the cores that we need
    # glibc keeps freed memory only up to twice the largest piece that was ever freed. Freeing a large one first,
    # untouched, spares each block of data from being faulted in anew, which takes longer than the work on it.
    bytes(1 << 23)
    # Lark's `__init__` imports all of Lark, of which a run needs only the LALR parser. Skipping it saves 14 ms.
    if lark := find_spec("lark"):
        sys.modules.setdefault("lark", module_from_spec(lark))
    archive.use()
    try:
        from tosa_fold.cli.command import run

        status = run(sys.argv[1:])
    except KeyboardInterrupt:
        status = 130  # as a shell reports SIGINT
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError):
            stream.flush()
    os._exit(status)  # taking a large graph apart object by object would only cost time


if __name__ == "__main__":
    main()
