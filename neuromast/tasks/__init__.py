"""Each task's own command-line options."""

from neuromast.tasks import echo

OPTIONS = {"echo": echo}
