"""What differs on Windows and macOS, and in folders with spaces and accents."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

from treegrowth import places
from treegrowth.engines import programs, toolchain
from treegrowth.engines.toolchain import Toolchain, find_toolchain
from treegrowth.fitting.cluster import ChildProcess
from treegrowth.refusal import Refusal

PROGRAM = "// σ is 1\nparameters { real x; } model { x ~ normal(3, 1); }"


def link_or_copy(source, target):
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)


def as_if_installed_in(prefix, installed):
    """The same files, with the new folder written into each text file that conda would write it into."""
    shutil.copytree(installed, prefix, symlinks=True, copy_function=link_or_copy)
    for record in installed.glob("conda-meta/*.json"):
        for entry in json.loads(record.read_bytes())["paths_data"]["paths"]:
            if entry.get("file_mode") == "text" and entry.get("prefix_placeholder"):
                file = prefix / entry["_path"]
                text = file.read_bytes().replace(os.fsencode(installed), os.fsencode(prefix))
                # It may be a hard link to the real installation.
                file.unlink()
                file.write_bytes(text)
                shutil.copymode(installed / entry["_path"], file)


def test_a_program_compiles_and_samples_in_a_folder_with_spaces_and_accents(home, tmp_path, monkeypatch):
    if not (installed := find_toolchain().conda_prefix):
        pytest.skip("The user's own CmdStan is not in the tools folder.")
    tools = tmp_path / "Ana María (Łódź)" / "my tools"
    as_if_installed_in(tools / installed.name, installed)
    assert "my tools" in (tools / installed.name / "bin/cmdstan/make/local").read_text("utf-8")
    monkeypatch.setenv("TREEGROWTH_TOOLS", str(tools))
    executable = programs.build(PROGRAM)
    subprocess.run([executable, "sample", "random", "seed=1"], cwd=tools, check=True, capture_output=True)
    assert executable.is_relative_to(tools)
    assert pd.read_csv(tools / "output.csv", comment="#").x.mean() == pytest.approx(3, abs=0.25)
    shutil.rmtree(tools)


@pytest.fixture
def downloads(monkeypatch):
    asked = []

    async def install(prefix):
        asked.append(prefix)
        prefix.mkdir()

    monkeypatch.setattr(toolchain, "_install_from_conda_forge", install)
    return asked


def test_a_folder_that_the_compiler_cannot_use_is_named_before_any_download(tmp_path, downloads):
    prefix = tmp_path / "O'Brien" / "cmdstan"
    with pytest.raises(Refusal, match=r"has the sign ' in it: set TREEGROWTH_TOOLS"):
        Toolchain("2.39.0", prefix / "bin", prefix).install()
    assert not downloads


@pytest.mark.parametrize("own", [False, True])
@pytest.mark.parametrize(("answer", "has_tools"), [("exit 2", False), ("echo /removed", False), ("echo /", True)])
def test_a_mac_without_apples_tools_is_told_before_anything_can_open_a_dialog(
    tmp_path, monkeypatch, downloads, own, answer, has_tools
):
    (tmp_path / "xcode-select").write_text(f"#!/bin/sh\n{answer}\n")
    (tmp_path / "xcode-select").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("TREEGROWTH_TOOLS", str(tmp_path))
    monkeypatch.setattr(toolchain, "sys", SimpleNamespace(platform="darwin"))
    chosen = Toolchain("2.39.0", tmp_path / "cmdstan", None if own else tmp_path / "prefix")
    monkeypatch.setattr(programs, "find_toolchain", lambda: chosen)
    if has_tools:
        chosen.install()
        assert chosen.is_installed()
    else:
        with pytest.raises(Refusal, match="xcode-select --install"):
            programs.build(PROGRAM)
        assert not downloads


def test_what_cmd_exe_is_given_has_one_line_and_a_script_in_utf_8(tmp_path, monkeypatch):
    prefix = tmp_path / "Łódź é"
    (prefix / "conda-meta").mkdir(parents=True)
    (prefix / "complete").touch()
    seen = {}

    def compile_it(command, folder, **options):
        seen.update(command=command, script=next(folder.glob("*activate.bat")).read_bytes())
        (folder / "program").touch()

    monkeypatch.setenv("TREEGROWTH_TOOLS", str(tmp_path))
    monkeypatch.setattr(toolchain, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(programs, "find_toolchain", lambda: Toolchain("2.39.0", prefix / "cmdstan", prefix))
    monkeypatch.setattr(programs, "supervise", compile_it)
    programs.build(PROGRAM)
    line = subprocess.list2cmdline(seen["command"])
    assert "\n" not in line and not line.partition("/c ")[2].startswith('"')
    assert seen["script"].startswith(b"@chcp 65001") and "Łódź é".encode() in seen["script"]
    assert b"\r" not in seen["script"] and os.environ["PATH"].encode() not in seen["script"]


@pytest.mark.skipif(sys.platform != "linux", reason="It looks in /proc.")
def test_the_scheduler_leaves_standard_input_free_and_still_ends_with_its_parent():
    """Windows blocks whatever touches a pipe that is being read, and SciPy's libraries touch standard input."""
    scheduler = ChildProcess("serve", 0)
    try:
        scheduler.greeting()
        assert os.readlink(f"/proc/{scheduler.process.pid}/fd/0") == os.devnull and scheduler.is_alive()
        scheduler.process.stdin.close()
        scheduler.process.stdin = None
        scheduler.process.wait(60)
    finally:
        scheduler.close()


def test_redirected_output_is_utf_8_whatever_the_code_page(tmp_path):
    file = tmp_path / "σ Łódź.csv"
    shutil.copy(places.WORKSHOP_DATA / "templates" / "diameters-wide.csv", file)
    for words, stream in ((["inspect", file], "stdout"), (["inspect", Path(f"{file}.absent")], "stderr")):
        ran = subprocess.run(
            [sys.executable, "-m", "treegrowth", *words],
            env=os.environ | {"PYTHONIOENCODING": "cp1252"},
            capture_output=True,
        )
        assert "σ Łódź.csv" in getattr(ran, stream).decode("utf-8") and b"Traceback" not in ran.stderr
