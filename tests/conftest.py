import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def reference_data():
    """The folder of other people's data that some tests compare against."""
    if not os.environ.get("NICO_REFERENCE_DATA"):
        pytest.skip("NICO_REFERENCE_DATA is not set")
    return Path(os.environ["NICO_REFERENCE_DATA"]).resolve()
