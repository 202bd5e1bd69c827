"""The only module that reads the text of obstore's errors, which is no part of its public API.

obstore's exceptions have no attribute for the HTTP status or the S3 error code, and most failures share one
class. Scout must tell a missing file from a missing bucket, and a refusal from a server that is down.
"""

import re
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class RequestFailure:
    status: int  # 0 if the server did not answer
    code: str  # S3's name for the error, such as NoSuchKey, or empty
    is_untrusted: bool  # the server's certificate was refused


def read_failure(error: Exception) -> RequestFailure:
    text = str(error)
    status = re.search(r"status code: ([0-9]{3})", text)
    code = re.search(r"<Code>([A-Z][a-z][A-Za-z]{1,40})</Code>", text)
    return RequestFailure(
        status=int(status[1]) if status else 301 if "redirect" in text else 0,
        code=code[1] if code else "",
        is_untrusted="certificate" in text.lower(),
    )
