"""What is slow to load waits until it is needed."""

import subprocess
import sys

import pytest

SITE = """
from scout_site.bootstrap import set_up_site
set_up_site()
import scout_site.urls, scout_site.server.web_server
"""


@pytest.mark.parametrize(
    ("start", "unneeded"),
    [
        ("import scout_site.cli", {"django", "numpy", "httpx2"}),
        (SITE, {"scipy", "numba", "cv2", "authlib", "genai_prices", "plotly", "huggingface_hub"}),
    ],
    ids=["the command line", "the site"],
)
def test_starting_loads_no_library_that_only_some_work_needs(service, start, unneeded):
    command = [sys.executable, "-c", f"{start}\nimport sys; print(*sys.modules)"]
    loaded = subprocess.run(command, env=service.environment, capture_output=True, text=True, check=True)
    assert "scout_site" in loaded.stdout.split()
    assert not unneeded & {*loaded.stdout.split()}
