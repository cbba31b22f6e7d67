"""Running jobs on several cores."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Generator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.process import BaseProcess

from soundstage.bench.jobs import Job, run_job
from soundstage.bench.outcomes import Outcome
from soundstage.sandbox import notices
from soundstage_replicas.errors import SoundstageError

GRACE_SECONDS = 5

_stopped = threading.Event()
_busy = threading.Lock()


def run_in_workers(jobs: Sequence[Job], count: int) -> Generator[Outcome, None, None]:
    """Outcomes as they come. An error, an interrupt or closing it stops the jobs that are under way."""
    others = multiprocessing.active_children()
    # A fork would copy the threads' locks and the database connections of our own server.
    with ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _start_worker) as pool:
        try:
            # Workers inherit the mask, so Ctrl-C cannot reach one that is still starting.
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            try:
                futures = [pool.submit(_work, job) for job in jobs]
            finally:
                signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            for future in as_completed(futures):
                outcome, said = future.result()
                for message in said:
                    notices.notify(message)
                yield outcome
        except BaseException as error:
            for worker in set(multiprocessing.active_children()).difference(others):
                worker.terminate()
            pool.shutdown(cancel_futures=True)
            if isinstance(error, BrokenProcessPool):
                raise SoundstageError("a worker process died, perhaps for want of memory") from None
            raise


def _start_worker() -> None:
    signal.signal(signal.SIGINT, lambda *_: None)  # the parent decides; SIG_IGN would pass to the agent
    signal.signal(signal.SIGTERM, _stop)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
    threading.Thread(target=_follow, args=(multiprocessing.parent_process(),), daemon=True).start()


def _work(job: Job) -> tuple[Outcome, list[str]]:
    with _busy, notices.held_back() as said:
        if _stopped.is_set():
            raise KeyboardInterrupt
        return run_job(job), said


def _stop(*_: object) -> None:
    """Unwind the job, which ends its command and deletes its environment. Then leave, even if nobody says to."""
    if _stopped.is_set():
        return
    _stopped.set()
    timer = threading.Timer(GRACE_SECONDS, os._exit, [1])
    timer.daemon = True
    timer.start()
    if _busy.locked():
        raise KeyboardInterrupt


def _follow(parent: BaseProcess) -> None:
    parent.join()
    os.kill(os.getpid(), signal.SIGTERM)
