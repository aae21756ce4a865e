import queue
import threading

from countersign.sandboxes.background import once_when_idle


def test_work_for_an_idle_moment_is_done_once_and_beside_the_caller():
    threads = queue.SimpleQueue()

    def act():
        threads.put(threading.current_thread())

    before = set(threading.enumerate())
    once_when_idle(act)
    once_when_idle(act)
    started = set(threading.enumerate()) - before
    assert started == {threads.get(timeout=60)}
