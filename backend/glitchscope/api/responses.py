"""Binary answers."""

import io
import zlib
from typing import Any

import numpy as np
from fastapi import Request, Response
from numpy.typing import NDArray
from PIL import Image

from glitchscope.viridis import RGB

BINARY = "application/octet-stream"
PNG = "image/png"


def documented(media_type: str) -> dict[str, Any]:
    """Route options that tell OpenAPI of a binary answer."""
    content = {media_type: {"schema": {"type": "string", "format": "binary"}}}
    return {"response_class": Response, "responses": {200: {"content": content}}}


def cacheable(request: Request, content: bytes, media_type: str = BINARY) -> Response:
    """Let browsers keep an answer, but ask first: another catalog may be on this port tomorrow."""
    headers = {"ETag": f'"{len(content):x}-{zlib.crc32(content):x}"', "Cache-Control": "no-cache"}
    if request.headers.get("if-none-match") == headers["ETag"]:
        return Response(status_code=304, headers=headers)
    return Response(content, media_type=media_type, headers=headers)


def viridis_png(request: Request, levels: NDArray[np.integer]) -> Response:
    """Colour an image of places on the colour bar, 0 to 255, with its row 0 at the bottom."""
    image = Image.fromarray(levels[::-1].astype(np.uint8))
    image.putpalette((RGB * 255).round().astype(np.uint8).tobytes())
    buffer = io.BytesIO()
    image.save(buffer, "PNG", compress_level=1)
    return cacheable(request, buffer.getvalue(), PNG)
