import subprocess
import sys
from pathlib import Path

import pytest

from benchmark.splits import SplitStore
from scenes.sweethome.library import FOLDER_VARIABLE
from tests.support.furniture import write_stand_in


@pytest.mark.slow
def test_generate_asks_for_a_library_and_then_records_it(tmp_path):
    def generate():
        command = [Path(sys.executable).with_name("scout"), "scenes", "generate", "--split=s", "--count=1"]
        environment = {"SCOUT_HOME": str(tmp_path), FOLDER_VARIABLE: str(tmp_path)}
        return subprocess.run([*command, "--furniture"], env=environment, capture_output=True, text=True)

    refused = generate()
    assert refused.returncode != 0
    assert refused.stderr.startswith("Error: There is no furniture library in")
    assert SplitStore(tmp_path).slugs() == []
    write_stand_in(tmp_path, "KatorLegaz")
    assert generate().returncode == 0
    assert SplitStore(tmp_path).manifest("s").recipe.options == {"furniture": ["KatorLegaz"]}
