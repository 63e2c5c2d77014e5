import pytest

from harness import EXAMPLE, Project

BARE = {"corpus": str(EXAMPLE)}


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("terminal"))
    project.first = project.run(BARE).output
    return project


def test_a_run_names_its_stages_and_ends_with_the_scores(done):
    stages, _, ending = done.first.partition("\n\n")
    assert stages.splitlines()[1] == "Reading the corpus"
    assert "job" not in stages
    assert f"{done.leaderboard()['test_accuracy'][0]:.1%}" in ending
    assert "recommended experiments" in ending
    assert ending.endswith("Results: results\n")


def test_a_run_with_nothing_to_do_ends_the_same_way(done):
    again = done.run(BARE)
    assert again.computed == []
    assert again.output.partition("\n\n")[2] == done.first.partition("\n\n")[2]


def test_a_dry_run_names_the_jobs_that_are_due(done):
    output = done.run(BARE | {"model": {"alpha": 2}}, "-n").output
    assert "Due: Training" in output
    assert "Due: Tokenizing" not in output
    assert "cross-validated" not in output


def test_verbose_and_quiet_are_respected(done):
    assert "Building DAG" in done.run(BARE, "--verbose").output
    assert "cross-validated" not in done.run(BARE, "--quiet", "all").output


def test_a_mistake_that_two_jobs_meet_ends_the_run_as_one_line(done):
    lines = done.fail(
        BARE | {"tokens": {"pattern": "("}, "sweep": {"tokens.punctuation": [True, False]}}
    ).splitlines()
    assert lines[-1].startswith("Error: ")
    assert "`tokens.pattern`" in lines[-1]
    assert set(lines[1:-1]) <= {"Tokenizing"}


def test_a_mistake_in_the_config_is_one_line(done):
    lines = done.fail(BARE | {"modle": {}}).splitlines()
    assert lines[1:] == ["Error: Unknown key `modle`. Did you mean `model`?"]
