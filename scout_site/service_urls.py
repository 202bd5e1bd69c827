"""Settings that are URLs with a password. No error here quotes the URL, and none is left to a library."""

import os
import re
from collections.abc import Collection
from urllib.parse import quote

from django.core.exceptions import ImproperlyConfigured

HOST = r"([\w.%-]*|\[[0-9a-f:.]+\])(:[0-9]{0,5})?"
PLACE = re.compile(rf"{HOST}(,{HOST})*([/?].*)?", re.IGNORECASE)
# Matches a URL in which the text before the last "@" could be a password, or else a host with a path or
# query.
AMBIGUOUS = re.compile(r"^[^:]*[/?]|:.*@.*/|\?[\w-]+=", re.DOTALL)


def service_url(name: str, *, schemes: Collection[str], example: str) -> str:
    """The URL in the variable `name`, or "".

    Its user and password are escaped, since people paste them raw.
    """
    if not (url := os.environ.get(name, "").strip()):
        return ""
    scheme, separator, rest = url.partition("://")
    # With no host, as for a file, any "@" belongs to the path.
    login, at, place = ("", "", rest) if rest.startswith("/") else rest.rpartition("@")
    if not (separator and scheme.lower() in schemes and PLACE.fullmatch(place)):
        raise ImproperlyConfigured(f"{name} must look like {example}.")
    if AMBIGUOUS.search(login):
        raise ImproperlyConfigured(
            f"It is unclear where the password in {name} ends. In the user and the password, write / as %2F, "
            "? as %3F and @ as %40. After the host, write @ as %40."
        )
    # An escape that is there already stays.
    escaped = quote(re.sub(rb"%(?![0-9A-Fa-f]{2})", b"%25", os.fsencode(login)), safe="%:")
    return f"{scheme.lower()}://{escaped}{at}{place}"
