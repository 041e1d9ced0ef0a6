import os
from pathlib import Path

import pytest


@pytest.fixture
def data(own_data_folder):
    return Path(os.environ["REDPOINT_DATA_DIR"])
