"""The files that a person has uploaded, and the commands that read and store them.

There is one upload at a time, in a folder of the store, so that any worker or tab can show it.
The files hold people's names, so they are deleted once they are stored, discarded or left alone.
"""

import json
import logging
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from occupancy.campus.decisions import Decision
from occupancy.errors import StorageError
from occupancy.storage.files import replace_file
from occupancy.storage.store import Store
from service.logs import log, log_fault

KEPT_SECONDS = 3600
"""After the last thing that was done with an upload."""
_COMMAND_SECONDS = 1800

Stage = Literal["reading", "review", "storing", "training", "done"]
Report = dict[str, Any]


class Job(BaseModel):
    """An upload's state. The commands read the author and the decisions from its file."""

    author: str
    exports: list[str] = []
    rooms: list[str] = []
    bookings: list[str] = []
    as_of: str = ""
    decisions: list[Decision] = []
    stage: Stage = "reading"
    since: float = 0
    report: Report = {}
    """What `check` printed."""
    message: str = ""

    @property
    def is_running(self) -> bool:
        return self.stage not in ("review", "done")

    @property
    def arguments(self) -> list[str]:
        options = [f"--rooms={name}" for name in self.rooms]
        options += [f"--bookings={name}" for name in self.bookings]
        if self.as_of:
            options.append(f"--as-of={self.as_of}")
        return ["--json", "--decisions=../job.json", *options, "--", *self.exports]


class Upload:
    def __init__(self, store: Store) -> None:
        self._store, self._folder = store, store.folder.resolve() / "upload"
        self.files, self._path = self._folder / "files", self._folder / "job.json"

    def job(self) -> Job | None:
        """The upload as it stands. One whose process has ended is shown as stopped."""
        job = self._read()
        if job and job.is_running:
            with suppress(StorageError), self.alone():
                if (job := self._read()) and job.is_running:
                    stage: Stage = "done" if job.stage == "training" else "review"
                    job = self._save(job, stage, message="The service stopped during this work.")
        return job

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Hold the upload's lock. Raises `StorageError` while a command is at work on it."""
        with self._store.locked("upload", wait_seconds=0):
            yield

    def begin(self) -> None:
        """Make room for new files. The caller is `alone`."""
        self.discard()
        self._folder.mkdir(mode=0o700)
        self.files.mkdir()

    def discard(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def expire(self) -> None:
        """Discard an upload that has been left alone for `KEPT_SECONDS`."""
        with suppress(OSError, StorageError):
            if time.time() - self._folder.stat().st_mtime > KEPT_SECONDS:
                with self.alone():
                    self.discard()

    def start(self, job: Job, may_store: bool) -> None:
        """Read the files in the background; and store them, if they free only what was shown."""
        has_begun = threading.Event()
        threading.Thread(target=self._work, args=(job, may_store, has_begun), daemon=True).start()
        has_begun.wait()

    def _work(self, job: Job, may_store: bool, has_begun: threading.Event) -> None:
        try:
            with self._store.locked("upload", wait_seconds=2):
                shown, job = job.report, self._save(job, "reading", message="")
                has_begun.set()
                report = self._report_of("check", *job.arguments)
                if not may_store or "error" in report:
                    self._save(job, "review", report=report)
                elif report["freed"] != shown.get("freed"):
                    message = "What it would free has changed. Check it again."
                    self._save(job, "review", report=report, message=message)
                else:
                    self._store_and_train(self._save(job, "storing", report=report))
        except StorageError as error:
            log("storage_failed", logging.ERROR, reason=str(error))
        except Exception:
            log_fault("upload_failed")
        finally:
            has_begun.set()

    def _store_and_train(self, job: Job) -> None:
        if "error" in (report := self._report_of("import", *job.arguments)):
            self._save(job, "review", report=report)
            return
        shutil.rmtree(self.files)
        job = self._save(job, "training", report={"needs_an_operator": report["needs_an_operator"]})
        fit = self._command("fit") if job.exports else None
        has_failed = fit and fit.returncode not in (0, 3)
        self._save(job, "done", message="No model could be trained." if has_failed else "")

    def _report_of(self, *arguments: str) -> Report:
        done = self._command(*arguments)
        with suppress(ValueError):
            return dict(json.loads(done.stdout))
        log("upload_failed", logging.ERROR, command=arguments[0], status=done.returncode)
        return {
            "error": "The files could not be read. Try `roomcast check` on them.",
            "questions": [],
        }

    def _command(self, name: str, *arguments: str) -> subprocess.CompletedProcess[bytes]:
        """Run a `roomcast` command. -P keeps Python from importing anything that was uploaded."""
        command = [sys.executable, "-P", "-m", "roomcast", name, f"--store={self._folder.parent}"]
        folder = self.files if arguments else self._folder
        return subprocess.run(
            [*command, *arguments], cwd=folder, capture_output=True, timeout=_COMMAND_SECONDS
        )

    def _read(self) -> Job | None:
        with suppress(OSError, ValidationError):
            return Job.model_validate_json(self._path.read_bytes())
        return None

    def _save(self, job: Job, stage: Stage, **changes: object) -> Job:
        job = job.model_copy(update={"stage": stage, "since": time.time(), **changes})
        replace_file(self._path, job.model_dump_json().encode())
        return job
