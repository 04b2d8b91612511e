"""Keep workers going for the runs that the user has started, and notice when one dies."""

import psutil

from puzzlebox.core.project import claims, runs
from puzzlebox.core.project.file import Project
from puzzlebox.core.project.runs import RunState
from puzzlebox.core.running.worker import Worker


class Supervisor:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.workers: list[Worker] = []
        # Only what the user starts here is started: opening a file never runs anything.
        self.started: set[int] = set()

    def take_over(self) -> None:
        """On opening a project: pause the waiting runs that no living process will come to."""
        claims.release_dead_claims(self.project)
        queue = runs.all_runs(self.project)
        if not any(run.state == RunState.RUNNING for run in queue):
            for run in queue:
                if run.state == RunState.WAITING:
                    runs.request(self.project, run.id, RunState.PAUSED)

    def start(self, run_id: int) -> None:
        if not runs.get(self.project, run_id).by_person:
            runs.resume(self.project, run_id)
            self.started.add(run_id)

    def needs_tending(self) -> bool:
        """Only reads, so that it can be asked often."""
        ended = any(worker.process.poll() is not None for worker in self.workers)
        return ended or bool(claims.dead_claims(self.project)) or self._needs_worker()

    def tend(self) -> list[str]:
        """Returns what the user should be told."""
        news = []
        for worker in [worker for worker in self.workers if worker.process.poll() is not None]:
            self.workers.remove(worker)
            if worker.process.returncode:
                news.append(worker.explanation())
                self._mourn(news[-1])
        if not any(worker.process.poll() for worker in self.workers) and claims.release_dead_claims(
            self.project
        ):
            news.append(claims.DIED)
        if self._needs_worker():
            self.workers.append(Worker(self.project.path))
        return news

    def _mourn(self, explanation: str) -> None:
        started, self.started = self.started, set()  # no more workers if the file is at fault
        if claims.release_dead_claims(self.project, explanation):
            self.started = started
            return
        for run in runs.all_runs(self.project):  # it held no run, and the next might fail alike
            if run.state == RunState.WAITING and run.id in started:
                runs.request(self.project, run.id, RunState.FAILED, explanation)

    def _needs_worker(self) -> bool:
        if not self.started or not claims.next_runnable(self.project, self.started):
            return False
        # A worker that holds no run is about to take the next.
        holders = set(claims.holder_pids(self.project).values())
        return not any(holders.isdisjoint(_family(worker.process.pid)) for worker in self.workers)


def _family(pid: int) -> set[int]:
    """On Windows an environment's python.exe only launches the real one."""
    try:
        return {pid, *(child.pid for child in psutil.Process(pid).children())}
    except psutil.Error:
        return {pid}
