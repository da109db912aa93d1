"""Luigi's own settings. It reads them after it has imported the tasks, so they can be filled in here."""

import contextlib
import sys

from luigi.configuration import get_config

from pipeline.workspace import Workspace
from schemas.errors import ChaintreeError

DEFAULTS = {
    # Left alone, Luigi exits with 0 after a failed task.
    "retcode": {
        "already_running": "10",
        "missing_data": "20",
        "not_run": "25",
        "task_failed": "30",
        "scheduling_error": "35",
        "unhandled_exception": "40",
    },
    # Luigi's lock knows only command lines, not workspaces. Each artifact has a lock of its own.
    "core": {"log_level": "INFO", "no_lock": "true"},
    "worker": {},
}


def apply_defaults() -> None:
    config, chosen = get_config(), {}
    with contextlib.suppress(ChaintreeError):  # the task that opens the workspace reports it
        workspace = Workspace()
        chosen = {section: workspace.section(section) for section in DEFAULTS}
    for section, defaults in DEFAULTS.items():
        unset = {key: value for key, value in defaults.items() if not config.has_option(section, key)}
        for key, value in (unset | chosen.get(section, {})).items():
            config.set(section, key, value.replace("%", "%%"))
    # Without this, Luigi waits minutes for a luigid that nobody asked for.
    options = [*config.options("core"), *(word for word in sys.argv if word.startswith("--"))]
    if not any("scheduler" in option for option in options):
        config.set("core", "local_scheduler", "true")
