import re

from harness import BIN, EXAMPLE, ROOT


def test_the_manuals_snakefile_imports_the_workflow_as_a_module(project):
    blocks = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/module.md").read_text("utf-8"), re.DOTALL
    )
    (snakefile,) = (block for block in blocks if "module lexmill" in block)
    (project.folder / "Snakefile").write_text(snakefile)
    (project.folder / "reviews.csv").write_bytes(EXAMPLE.read_bytes())
    # The importing workflow's own config is none of ours.
    command = [BIN / "snakemake", "--cores", "2", "--config", "samples=3"]
    first = project.call(command)
    assert first.returncode == 0, first.stderr
    assert "Naive Bayes" in (project.folder / "scores.txt").read_text("utf-8")
    assert (project.folder / "text/results/report.html").exists()
    assert not project.results.exists()
    assert "Nothing to be done" in project.call(command).stderr
