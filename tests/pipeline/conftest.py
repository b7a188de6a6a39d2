from contextlib import closing

import pytest

from tests.pipeline.lab import Lab


@pytest.fixture
def lab(tmp_path):
    with closing(Lab(tmp_path / "home")) as lab:
        yield lab
