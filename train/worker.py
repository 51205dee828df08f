"""The process behind `train.job`. It reports on stdout, one JSON list a line."""

import json
import os
import sys
from pathlib import Path
from pkgutil import resolve_name
from threading import Thread

from common.errors import RailQAError

# Paddle's libraries print to stdout, so the reports take its place and they get stderr.
_REPORTS = os.fdopen(os.dup(1), "w", buffering=1)
os.dup2(2, 1)


def _report(*values: object) -> None:
    print(json.dumps(values), file=_REPORTS)


def _end_with_parent() -> None:
    # The parent never writes, so the read returns only once it has gone.
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def main() -> None:
    # On Windows a pending read of stdin blocks the loading of libraries. There the next report ends it.
    if os.name != "nt":
        Thread(target=_end_with_parent, daemon=True).start()
        # Questions keep their speed while a model trains.
        os.nice(5)
    job, arguments = sys.argv[1:]
    try:
        result = resolve_name(job)(
            **json.loads(Path(arguments).read_bytes()),
            progress=lambda *state: _report("progress", *state),
            on_epoch=lambda epoch: _report("epoch", *epoch),
        )
        _report("result", result)
    except RailQAError as error:
        _report("error", type(error).__name__, str(error))


if __name__ == "__main__":
    main()
