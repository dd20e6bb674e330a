"""Real processes, stopped in the middle of a folder."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="finds the workers through /proc")
RUN = ["run", "in", "-o", "out", "--model", "none", "--jobs", "2", "--report", "audit.json"]
EAGER = (
    "from anonymizer.engine import pool; pool.WORK_PER_WORKER = 100; import anonymizer.cli.app as a; a.main()"
)
FILES = 30
NOTE = "Write to jo@example.org today.\n" * 300


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def status_of(pid):
    """Its state and its parent."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[:2]
    except OSError:
        return ["Z", ""]


@pytest.mark.parametrize("event", ["Ctrl-C", "kill -9", "dead worker"])
def test_no_partial_file_looks_finished_and_no_worker_lingers(cli, tree, event):
    Path("in").mkdir()
    for n in range(FILES):
        Path(f"in/{n}.txt").write_text(NOTE)
    # A shell's background job inherits an ignored SIGINT, which a terminal's job never does.
    as_on_a_terminal = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
    with subprocess.Popen(
        [sys.executable, "-c", as_on_a_terminal + EAGER, *RUN], stderr=subprocess.PIPE, text=True
    ) as run:
        wait_until(lambda: any(Path("out").glob("*.txt")))
        workers = [
            int(pid) for pid in os.listdir("/proc") if pid.isdigit() and status_of(pid)[1] == str(run.pid)
        ]
        assert len(workers) == 2
        if event == "dead worker":
            os.kill(workers[0], signal.SIGKILL)
        else:
            run.send_signal(signal.SIGINT if event == "Ctrl-C" else signal.SIGKILL)
        errors = run.communicate()[1]
    wait_until(lambda: all(status_of(pid)[0] == "Z" for pid in workers))
    expected = NOTE.replace("jo@example.org", "[EMAIL_ADDRESS_1]").encode()
    assert {path.read_bytes() for path in Path("out").glob("*.txt")} == {expected}
    if event == "Ctrl-C":
        assert (run.returncode, errors) == (2, "error: interrupted\n")
    if event == "dead worker":
        # One that dies between two files loses nothing.
        assert "worker process died" in errors if run.returncode else len(tree("out")) == FILES
    if event != "kill -9":
        assert not list(Path("out").glob("*partial"))
    assert cli(*RUN, "--resume").status == 0
    assert tree("out") == {f"{n}.txt": expected for n in range(FILES)}
    assert not list(Path().glob("*partial"))
    assert json.loads(Path("audit.json").read_text())["counts"] == {"EMAIL_ADDRESS": 300 * FILES}
