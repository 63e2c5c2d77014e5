import os
from pathlib import Path

import pytest
from hypothesis import settings

from harness import Project

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture(scope="session")
def real_data():
    if "LEXMILL_DATA" not in os.environ:
        pytest.skip("set LEXMILL_DATA to the folder of real corpora")
    return Path(os.environ["LEXMILL_DATA"])
