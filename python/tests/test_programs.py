"""The command that the wheel carries, the example, and the manual's page."""

import re
import runpy
import shutil
import subprocess
import sys

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import tpca


def run(folder, *arguments):
    return subprocess.run(arguments, cwd=folder, capture_output=True, text=True)


def test_the_command_makes_the_same_model_stream_and_tables(model, street, tmp_path):
    assert shutil.which("tpca").startswith(sys.prefix)
    np.save(tmp_path / "frames.npy", street[0])
    (tmp_path / "now.tpca").write_bytes(model.encode(street[1][0]))
    for line in (
        "tpca train frames.npy -o street.tpcm",
        "tpca decode -m street.tpcm now.tpca -o now.png",
        "tpca export -m street.tpcm -o street.h",
    ):
        result = run(tmp_path, *line.split())
        assert result.returncode == 0, result.stderr
    assert (tmp_path / "street.tpcm").read_bytes() == bytes(model)
    assert (tmp_path / "street.h").read_text() == model.to_c("street")
    with Image.open(tmp_path / "now.png") as image:
        assert_array_equal(image, model.decode(model.encode(street[1][0])))


def test_the_command_s_exit_codes(tmp_path):
    assert run(tmp_path, "tpca", "info", "missing.tpcm").returncode == 1
    assert run(tmp_path, "tpca", "--no-such-flag").returncode == 2
    version = run(tmp_path, sys.executable, "-m", "tpca", "--version")
    assert (version.returncode, version.stdout) == (0, f"tpca {tpca.__version__}\n")


def test_the_example_prints_the_manual_s_table(project, capsys):
    runpy.run_path(project / "python/examples/classify.py", run_name="__main__")
    printed, page = capsys.readouterr().out, (project / "docs/python.md").read_text()
    listed = page.split("```text\n")[1].split("```")[0]
    figures = [np.array(re.findall(r"\d+\.\d", text), float) for text in (printed, listed)]
    assert len(figures[0]) > 6
    assert_allclose(*figures, atol=0.25)


def test_the_manual_s_code_runs(project, digits, street, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"images": digits[0], "frames": street[0][:8], "frame": street[1][0]}
    for code in re.findall(r"```python\n(.*?)```", (project / "docs/python.md").read_text(), re.S):
        exec(code, names)
    assert names["features"].shape == (600, 16 * 9)
    assert names["picture"].whole
    assert names["decoded"].shape == street[1][0].shape
