"""A real Dask scheduler and workers on loopback, started as a user would start them."""

import subprocess
import sys

from tests.harness import QUICK, free_port, is_listening, wait_until

ON_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster:
    def __init__(self, project, scheme="tcp"):
        self.project = project
        self.folder = project.folder / "cluster"
        self.folder.mkdir()
        self.port = free_port()
        self.address = f"{scheme}://127.0.0.1:{self.port}"
        self.scheduler = self._start("scheduler", "--port", self.port, "--protocol", scheme)

    def add_workers(self, count=1, *options, first_on_path=None):
        """Returns them once they have joined."""
        words = ["worker", self.address, "--nthreads", 1, "--no-nanny", "--local-directory", self.folder, *options]
        workers = [self._start(*words, first_on_path=first_on_path) for _ in range(count)]
        wait_until(lambda: all("Registered to" in worker.log.read_text() for worker in workers))
        return workers

    def start_crawl(self, batch_seconds=120, **settings):
        wait_until(lambda: is_listening(self.port))
        # At INFO, a run that is slow logs its progress among the lines that the tests count.
        words = [f"-s{name}={value}" for name, value in (QUICK | {"LOG_LEVEL": "WARNING"} | settings).items()]
        return self.project.spawn("cluster", self.address, f"--batch-seconds={batch_seconds}", *words, may_fork=True)

    def crawl(self, status=0, **settings):
        result = self.project.finish(self.start_crawl(**settings), status)
        assert "Traceback" not in result.err, result.err
        return result

    def logs(self):
        return "".join(path.read_text() for path in self.folder.glob("*.log"))

    def _start(self, *words, first_on_path=None):
        env = dict(self.project.env)
        if first_on_path:
            env["PYTHONPATH"] = f"{first_on_path}:{env['PYTHONPATH']}"
        log = self.folder / f"{len(self.project.processes)}.log"
        # Several crawls start at once, and must not keep the web server from noting when each request comes.
        command = ["nice", sys.executable, "-m", "dask", *map(str, words), *ON_LOOPBACK]
        with log.open("w") as file:
            process = subprocess.Popen(command, cwd=self.folder, env=env, stdout=file, stderr=file)
        process.log = log
        self.project.processes.append(process)
        return process
