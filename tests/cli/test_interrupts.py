import subprocess
import sys

# The command frees an object whose finalizer raises, and then works for long enough to be stopped.
COMMAND = """
import time, weakref
import rulekit
from rulekit.cli import main

def fail():
    raise {error}

def load(*arguments, **options):
    weakref.finalize(set(), fail)
    for _ in range({hundredths}):
        time.sleep(0.01)
    raise SystemExit(0)

rulekit.load = load
main()
"""


def run(**details):
    command = [sys.executable, "-c", COMMAND.format(**details), "check", "pig"]
    return subprocess.run(command, capture_output=True, text=True)


def test_ctrl_c_stops_a_command_even_if_it_lands_in_a_finalizer():
    stopped = run(error="KeyboardInterrupt", hundredths=1000)
    assert (stopped.returncode, stopped.stderr.strip()) == (130, "")


def test_another_error_in_a_finalizer_is_still_shown():
    finished = run(error="ValueError", hundredths=0)
    assert finished.returncode == 0 and "ValueError" in finished.stderr
