"""The tasks that a model can have."""

from neuromast_edge.tasks import echo

TASKS = {"echo": echo.TASK}
