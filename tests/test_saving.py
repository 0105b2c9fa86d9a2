import os
from pathlib import Path

import pytest

from rulelang import RulelangError
from rulelang.saving import write_atomically


@pytest.mark.parametrize("failure", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_save_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch, failure):
    def fail(descriptor):
        raise failure

    (tmp_path / "game.json").write_text("old")
    monkeypatch.setattr(os, "fsync", fail)

    with pytest.raises(RulelangError if isinstance(failure, OSError) else KeyboardInterrupt):
        write_atomically(tmp_path / "game.json", "new")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"game.json": "old"}


@pytest.mark.parametrize("name", ["", "missing/game.json", "nul\0"])
def test_an_impossible_path_is_a_clear_error(tmp_path, name):
    with pytest.raises(RulelangError, match="cannot write"):
        write_atomically(f"{tmp_path}/{name}", "text")


@pytest.mark.skipif(os.name != "posix", reason="needs symbolic links and modes")
def test_saving_keeps_a_link_and_a_files_mode(tmp_path):
    real, link = Path(tmp_path, "real"), Path(tmp_path, "link")
    real.touch(0o600)
    link.symlink_to(real)

    write_atomically(link, "نص")

    assert link.is_symlink()
    assert (real.read_bytes().decode(), real.stat().st_mode & 0o777) == ("نص", 0o600)
