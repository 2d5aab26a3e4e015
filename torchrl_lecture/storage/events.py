"""TensorBoard's event files. Written directly, which starts faster than torch's SummaryWriter."""

import io
import time
from pathlib import Path
from typing import Any

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.plugins.hparams.summary_v2 import hparams_pb
from tensorboard.summary.writer.record_writer import RecordWriter


class EventLog:
    """TensorBoard forgets what earlier files hold from `first_step` on."""

    def __init__(self, folder: Path, first_step: int, settings: dict[str, Any]) -> None:
        # Files are read in order of name. A new run purges too, or the next purge is ignored.
        seconds, nanoseconds = divmod(time.time_ns(), 10**9)
        folder.mkdir(parents=True, exist_ok=True)
        self._path = folder / f"events.out.tfevents.{seconds}.{nanoseconds:09d}"
        self._append(file_version="brain.Event:2")
        self._append(step=first_step, session_log=SessionLog(status=SessionLog.START))
        if first_step == 0 and settings:
            plain = {
                k: v if isinstance(v, int | float | str) else str(v) for k, v in settings.items()
            }
            self._append(summary=hparams_pb(plain, trial_id="/".join(folder.resolve().parts[-3:])))

    def scalars(self, step: int, values: dict[str, float]) -> None:
        entries = [Summary.Value(tag=tag, simple_value=value) for tag, value in values.items()]
        if entries:
            self._append(step=step, summary=Summary(value=entries))

    def image(self, step: int, tag: str, picture: Any) -> None:
        """`picture` is a Pillow image."""
        png = io.BytesIO()
        picture.save(png, "png", compress_level=3)
        image = Summary.Image(
            height=picture.height, width=picture.width, encoded_image_string=png.getvalue()
        )
        self._append(step=step, summary=Summary(value=[Summary.Value(tag=tag, image=image)]))

    def _append(self, **fields: Any) -> None:
        record = io.BytesIO()
        RecordWriter(record).write(Event(wall_time=time.time(), **fields).SerializeToString())
        with self._path.open("ab") as file:
            file.write(record.getvalue())
