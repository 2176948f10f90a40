import sys

import pytest

import cli


@pytest.fixture
def nico(capsys, monkeypatch, tmp_path):
    """Run a command in an empty folder, and return what it printed. A failure is SystemExit."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["nico", *map(str, arguments)])
        capsys.readouterr()
        try:
            cli.main()
        except SystemExit as end:
            if end.code:
                raise
        return capsys.readouterr().out

    return run


class Dials:
    """A world whose readings are set directly: "set load 3"."""

    def __init__(self):
        self.help = {"set SENSOR VALUE": "set a reading"}
        self.values = {"load": 0.0, "lux": 500.0}

    def read(self):
        return dict(self.values)

    def obey(self, order):
        if not order.startswith("set "):
            return None
        _, name, value = order.split()
        self.values[name] = float(value)
        return "set"


@pytest.fixture
def dials():
    return Dials()
