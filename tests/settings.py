"""The site's own settings, in a throwaway home. SCOUT_TEST_STACK=postgres adds PostgreSQL and Redis."""

import atexit
import os
import shutil
import tempfile

from tests.support.servers import Stack

STACK_NAME = os.environ.get("SCOUT_TEST_STACK", "embedded")
for name in list(os.environ):
    if name.startswith(("SCOUT_", "VLM_")) or name in ("DATABASE_URL", "REDIS_URL", "REASONING_EFFORT"):
        del os.environ[name]

os.environ["SCOUT_TEST_STACK"] = STACK_NAME  # for the processes that share the tests out
os.environ["SCOUT_HOME"] = tempfile.mkdtemp(prefix="scout-test-")
os.environ["SCOUT_LOG_ERROR_TEXT"], os.environ["SCOUT_LOG_FORMAT"] = (
    "1",
    "text",
)  # for whoever reads a failure
os.environ["SCOUT_ALLOWED_ENDPOINT_HOSTS"] = "127.0.0.1"
atexit.register(shutil.rmtree, os.environ["SCOUT_HOME"], ignore_errors=True)
STACK = Stack(STACK_NAME)
atexit.register(STACK.stop)
os.environ.update(STACK.start().fresh_environment())

from scout_site.settings import *  # noqa: E402, F403
from scout_site.settings import DATABASES, SCOUT_HOME  # noqa: E402

if STACK_NAME == "embedded":
    DATABASES["default"]["TEST"] = {"NAME": SCOUT_HOME / "test.sqlite3"}  # a file, as in real use
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
SCOUT_REDIS_URL = ""  # Tests in this process share an address, so each counts its requests afresh.
