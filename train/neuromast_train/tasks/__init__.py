"""The tasks that can be trained."""

from neuromast_train.tasks import echo

TRAINING = {"echo": echo.TRAINING}
