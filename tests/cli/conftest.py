import pytest

from neuromast.cli.main import main


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run a command in a fresh folder; return its status, output and messages."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        try:
            status = main([str(word) for word in words])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run
