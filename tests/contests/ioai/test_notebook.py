import os
import re
import sysconfig

import nbformat
from nbclient import NotebookClient

from tests.support.paths import CHECKOUT

NOTEBOOK = CHECKOUT / "examples" / "ioai.ipynb"


def test_the_notebook_runs_and_shows_what_its_text_claims(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    NotebookClient(notebook, timeout=500, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = [output["data"] for output in outputs if "data" in output]
    printed = "".join(output.get("text", "") for output in outputs)

    planned, exported = (
        float(score) for data in shown for score in re.findall(r"FINAL +\d+ +(\S+)", data["text/plain"])
    )
    assert planned > 0.81 and exported > planned - 0.02
    assert any("games)" in data.get("image/svg+xml", "") for data in shown)

    def scores(name):
        return [float(score) for score in re.search(rf"{name}  +(.*)", printed)[1].split()]

    careful, plain = scores(r"Wilkins, noise=0\.05"), scores("greedy split")
    assert careful[0] > plain[0] - 0.03 and careful[-1] > plain[-1] + 0.1
