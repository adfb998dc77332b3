"""Counts a PDF's pages and reads the text of the first."""

import contextlib
import io
from typing import Any

import pypdf

from . import wire
from .failures import describe_failure


def main(request: dict[str, Any]) -> None:
    wire.send("started")
    try:
        pages = pypdf.PdfReader(io.BytesIO(request["content"])).pages
        notes = {"pages": len(pages), "cover": ""}
    except Exception as error:
        wire.send("finished", **describe_failure(error, root="none"))
        return
    with contextlib.suppress(Exception):  # text that we cannot extract may still be there for a person
        notes["cover"] = pages[0].extract_text()[:5000] if request["read_cover"] else ""
    wire.send_result(wire.Result(notes=notes))
