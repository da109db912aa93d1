"""The text that makes cron or systemd call chaintree."""

import shlex
import sys

from pipeline.workspace import Workspace
from schemas.errors import ChaintreeError


def _command(workspace: Workspace, action: str) -> list[str]:
    """Never with the database's URL, which may hold a password."""
    if any(character in str(workspace.root) for character in "\r\n"):
        raise ChaintreeError("The workspace's path has a line break in it. Rename the folder.")
    preset = [] if workspace.preset == "default" else ["--preset", workspace.preset]
    return [
        sys.executable,
        "-P",
        "-m",
        "pipeline.cli",
        action,
        "--due",
        "--workspace",
        str(workspace.root),
        *preset,
    ]


def cron_line(workspace: Workspace, action: str, minutes: int) -> str:
    # Cron reads "%" as a line break, unless a backslash stands before it, outside the shell's quotes.
    words = ["\\%".join(map(shlex.quote, word.split("%"))) for word in _command(workspace, action)]
    return f"{'0' if minutes == 60 else f'*/{minutes}'} * * * * {' '.join(words)}"


def systemd_units(workspace: Workspace, action: str, minutes: int) -> str:
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "%": "%%", "$": "$$"})
    command = " ".join(f'"{word.translate(escapes)}"' for word in _command(workspace, action))
    return f"""\
# ~/.config/systemd/user/chaintree.service
[Unit]
Description=chaintree {action} --due

[Service]
Type=oneshot
ExecStart={command}

# ~/.config/systemd/user/chaintree.timer
[Unit]
Description=Call chaintree every {minutes} minutes

[Timer]
OnCalendar={"hourly" if minutes == 60 else f"*:0/{minutes}"}
Persistent=true

[Install]
WantedBy=timers.target

# Then: systemctl --user enable --now chaintree.timer"""
