import threading

import pytest

from roomwright.app.worker import Job, Worker


@pytest.fixture
def worker(qapp):
    yield (worker := Worker())
    worker.close()


def finish(qtbot, worker):
    qtbot.waitUntil(lambda: not worker.busy)


def endless_until(stop):
    def compute(progress):
        while not stop.wait(0.005):
            progress(0.5, "Working")
        return "slow"

    return compute


def test_work_runs_off_the_main_thread_and_is_applied_on_it(qtbot, worker):
    threads = []
    worker.submit(
        Job("", lambda _: threading.current_thread(), lambda t: threads.extend([t, threading.current_thread()]))
    )
    finish(qtbot, worker)
    assert [thread is threading.main_thread() for thread in threads] == [False, True]


def test_result_of_stale_input_is_computed_again(qtbot, worker):
    state, results = [1], []
    worker.submit(Job("", lambda value, _: 10 * value, results.append, lambda: (state[0],)))
    state[0] = 2
    finish(qtbot, worker)
    assert results == [20]


def test_cancelled_job_stops_and_applies_nothing(qtbot, worker):
    results = []
    worker.submit(Job("", endless_until(threading.Event()), results.append))
    worker.cancel()
    worker.submit(Job("", lambda _: "next", results.append))
    finish(qtbot, worker)
    assert results == ["next"]


def test_click_goes_before_background_work(qtbot, worker):
    results, clicked = [], threading.Event()
    worker.submit(Job("", endless_until(clicked), results.append, background=True))
    worker.submit(Job("", lambda _: clicked.set() or "click", results.append))
    finish(qtbot, worker)
    assert results == ["click", "slow"]


def test_fault_is_told_plainly_and_the_next_job_runs(qtbot, worker):
    results = []
    with qtbot.waitSignal(worker.failed) as failure:
        worker.submit(Job("Dividing", lambda _: 1 / 0, results.append))
        worker.submit(Job("", lambda _: "next", results.append))
    finish(qtbot, worker)
    assert failure.args == ["Dividing", "Something unexpected went wrong (ZeroDivisionError: division by zero)."]
    assert results == ["next"]
