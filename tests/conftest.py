import os

import pytest
from hypothesis import HealthCheck, settings

import neuromast
from support.tank import tank

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI nothing may be missing, so a skip fails."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session", autouse=True)
def shared_folder(tmp_path_factory):
    """A folder that all workers share, with the compiler's cache in it."""
    folder = tmp_path_factory.getbasetemp()
    folder = folder.parent if os.environ.get("PYTEST_XDIST_WORKER") else folder
    os.environ["NEUROMAST_CACHE"] = str(folder / "cache")
    return folder


@pytest.fixture(scope="session")
def model_path(shared_folder):
    """Return the file of a model trained on the simulated tank, training each kind once."""

    def path(recipe="auto", learner="rprop"):
        file = shared_folder / f"{recipe}-{learner}.nm"
        if not file.exists():
            options = {"sample_interval_s": 2e-9, "range_zero_sample": 20, "background": "water"}
            neuromast.train("echo", tank(400), recipe=recipe, learner=learner, **options).save(file)
        return file

    return path


@pytest.fixture(scope="session")
def auto(model_path):
    return neuromast.load(model_path())
