from pathlib import Path

import pytest

BASE = Path(__file__).parent / "cases" / "base.rk"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working directory, but for base.rk."""
    (tmp_path / "base.rk").write_bytes(BASE.read_bytes())
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def write(folder):
    def write(name, text):
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return f"./{name}"

    return write
