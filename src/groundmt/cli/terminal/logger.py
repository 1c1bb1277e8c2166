"""The plug-in for Snakemake's logger interface, which turns its events into a `RunState`."""

import logging
from typing import ClassVar

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

from groundmt.cli.terminal.state import RunState

_WORTH_SHOWING = "Creating conda environment"


class LogHandler(LogHandlerBase):
    """Snakemake makes this itself, and looks for it by this name. It prints nothing."""

    run: ClassVar[RunState]
    writes_to_stream = has_filter = has_formatter = True  # So that Snakemake adds none of its own.
    writes_to_file = needs_rulegraph = False

    def emit(self, record: logging.LogRecord) -> None:
        """Take in one event. `pipeline/bridge/` adds two to Snakemake's own."""
        run, fields, text = self.run, vars(record), record.getMessage()
        event = fields.get("event")
        with run.lock:
            if "outline" in fields:
                run.outline = fields["outline"]
            elif "passed_over" in fields:
                run.end(fields["passed_over"])
            elif event == LogEvent.JOB_INFO:
                run.start(fields["jobid"])
            elif event == LogEvent.JOB_FINISHED:
                run.end(fields["job_id"])
            elif event == LogEvent.JOB_ERROR:
                run.end(fields["jobid"], has_failed=True, reason=fields.get("rule_msg") or "")
            elif record.levelno >= logging.ERROR:
                run.errors.append(text)
            elif text.startswith(_WORTH_SHOWING):
                run.notify(f"{text} This downloads its packages, on the first run only.")
            elif record.levelno == logging.WARNING and not (run.failed or run.is_interrupted):
                run.notify(text)
            elif not (run.outline or event):
                run.answer.append(text)
