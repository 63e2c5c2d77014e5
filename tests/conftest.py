import os
from pathlib import Path

import pytest
from hypothesis import settings

from harness import Project
from pipeline_lib.errors import UserError
from pipeline_lib.settings.resources import find_tagger, find_wordnet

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


def _installed(find, *arguments):
    """An optional resource. Its tests are skipped without it, unless LEXMILL_REQUIRE_ALL is set."""
    try:
        return find(*arguments)
    except UserError as error:
        missing = str(error)
    return (pytest.fail if os.environ.get("LEXMILL_REQUIRE_ALL") else pytest.skip)(missing)


@pytest.fixture(scope="session")
def tagger():
    return _installed(find_tagger, "en_core_web_sm")


@pytest.fixture(scope="session")
def wordnet():
    return _installed(find_wordnet)
