"""The program that `pool.py` starts. Its first request brings the policy and the key."""

import gc
import os
import pickle
import queue
import signal
import sys
import threading
from typing import Any

from anonymizer.core.errors import AnonymizerError


def _listen(requests: queue.SimpleQueue[Any]) -> None:
    """However the run ends, its end of the pipe closes, and the worker goes too."""
    try:
        while True:
            requests.put(pickle.load(sys.stdin.buffer))
    finally:
        if sys.platform != "win32" and os.getpgrp() == os.getpid():
            os.killpg(os.getpid(), signal.SIGKILL)
        os._exit(1)


def main() -> None:
    from anonymizer.engine.names import NameScanner
    from anonymizer.engine.pipeline import Pipeline

    gc.set_threshold(20_000)  # As in the command, and for the same reason.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not mix with the replies.

    def send(kind: str, content: object = None) -> None:
        pickle.dump((kind, content), replies)
        replies.flush()

    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=[requests], daemon=True).start()
    names = None
    while True:
        try:
            if names is None:
                policy, key, link_key, people, learnt = requests.get()
                pipeline = Pipeline(policy, key, link_key=link_key)
                pipeline.learnt = learnt
                names = NameScanner(pipeline.knowing(people) if people else pipeline)
            else:
                task, argument = requests.get()
                for item in task(names, argument):
                    send("item", item)
        except AnonymizerError as error:
            send("error", error)
        except OSError as error:
            send("error", OSError(error.errno, error.strerror))
        except Exception as error:
            # The error's own message could quote the text.
            send("error", AnonymizerError(f"a worker failed ({type(error).__name__}); try --jobs 1"))
        else:
            send("end")


if __name__ == "__main__":
    main()
