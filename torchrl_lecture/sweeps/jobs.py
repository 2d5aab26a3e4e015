"""One job of a sweep, in a form that another process or machine can run."""

import os
import sys
import traceback
from dataclasses import dataclass, replace
from pathlib import Path

from ..config.compose import compose
from ..config.request import Request
from ..config.targets import foreign_code
from ..cores import CORES_VARIABLE
from ..errors import LectureError, UsageError, one_line
from ..storage.folder import RunFolder
from ..training.session import run_job


@dataclass(frozen=True)
class SweepJob:
    title: str
    request: Request
    folder: Path  # absolute
    working_directory: Path

    def __call__(self, cores: int | None = None) -> str | None:
        """Returns why it failed, which is also left in its folder. Run again, it resumes."""
        os.chdir(self.working_directory)
        if cores:
            os.environ[CORES_VARIABLE] = str(cores)
        print(self.title, flush=True)
        try:
            run_job(self._request())
        except Exception as error:
            readable = isinstance(error, LectureError)
            return self.failed(
                str(error) if readable else one_line(error),
                "" if readable else traceback.format_exc(),
            )
        RunFolder(self.folder).error.unlink(missing_ok=True)
        return None

    def failed(self, cause: str, details: str = "") -> str:
        print(f"Error: {cause}", file=sys.stderr, flush=True)
        self.folder.mkdir(parents=True, exist_ok=True)
        RunFolder(self.folder).error.write_text(f"{cause}\n{details}", "utf-8")
        return cause

    def _request(self) -> Request:
        folder = RunFolder(self.folder)
        if not folder.config.exists():
            return replace(self.request, values=self.request.values | {"out": str(self.folder)})
        saved, asked = folder.read_config(), compose(self.request, lambda notice: None)[0]
        if saved["asked"] != asked["asked"] or foreign_code(saved) != foreign_code(asked):
            raise UsageError(f"{self.folder} holds a run with other settings; choose another out=.")
        return Request({"resume": str(self.folder), "trust": True})
