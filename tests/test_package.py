"""Builds the wheel, installs it beside this environment's libraries, and follows the README."""

import os
import re
import shlex
import subprocess
import sys
import sysconfig
import tomllib
import venv

import yaml

from harness import EXAMPLE, ROOT

README = (ROOT / "README.md").read_text(encoding="utf-8")


def call(command, folder, **variables):
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | variables
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    return done.stdout + done.stderr


def install_wheel(home):
    """A new environment whose only package of its own is the wheel. Returns that package."""
    call([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", home / "dist"], ROOT)
    venv.create(home, symlinks=True)
    (wheel,) = (home / "dist").iterdir()
    pip = [sys.executable, "-m", "pip", "--python", home / "bin/python"]
    call([*pip, "install", "--no-deps", "--no-index", wheel], home)
    (packages,) = home.glob("lib/python*/site-packages")
    # A folder named in a .pth file has its own .pth files ignored, the editable install's too.
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    return packages / "pipeline_lib"


def files_of(package):
    return {path for path in package.rglob("*") if "__pycache__" not in path.parts}


def test_the_readmes_commands_work_from_the_wheel_outside_the_checkout(tmp_path):
    package, folder = install_wheel(tmp_path / "env"), tmp_path / "my project"
    scripts, installed = tmp_path / "env/bin", files_of(package)
    folder.mkdir()
    (folder / "reviews.csv").write_bytes(EXAMPLE.read_bytes())
    (folder / "new.csv").write_text("text\nThe telescope found a distant galaxy.\n")
    blocks = re.findall(r"```sh\n(.*?)```", README, re.DOTALL)
    commands = [shlex.split(line, comments=True) for line in "".join(blocks).splitlines()]
    said = {}
    for program, *arguments in sorted(commands, key=lambda words: words[0] != "lexmill"):
        if program == "lexmill":
            said[arguments[0]] = call([scripts / program, *arguments], folder, PATH=os.defpath)
        elif program == ".venv/bin/snakemake":
            snakefile = ["--snakefile", package / "bundle/Snakefile"]
            command = [scripts / "python", "-m", "snakemake", *snakefile, *arguments]
            said["snakemake"] = call(command, folder)
        elif program == "make":
            call([program, "--dry-run", *arguments], ROOT)
        else:
            assert [program, *arguments] == ["pip", "install", "."]
    assert said["run"].endswith("Report: results/report.html\n")
    assert said["snakemake"].endswith("Report: results/report.html\n")
    assert "<svg" in (folder / "results/report.html").read_text(encoding="utf-8")
    assert "astronomy" in said["predict"]
    assert said["similar"].strip()
    assert files_of(package) == installed


def test_the_conda_environment_has_the_packages_dependencies():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    *tools, packages = yaml.safe_load((ROOT / "workflow/envs/lexmill.yaml").read_bytes())[
        "dependencies"
    ]
    assert f"python{project['requires-python']}" in tools
    assert packages["pip"] == project["dependencies"]


def test_the_manuals_links_lead_to_files():
    for page in [ROOT / "README.md", ROOT / "config/README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
