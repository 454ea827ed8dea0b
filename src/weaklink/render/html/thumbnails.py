"""Small copies of the items' images and of the plots that models drew."""

import base64
import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from weaklink.errors import RowFailed, WeaklinkError
from weaklink.store import Store

ROOM = 4_000_000  # bytes, before base64
MOST = 600
LARGEST_SIDE, SMALLEST_SIDE = 640, 240
BYTES_PER_PIXEL = 0.1  # of the square around a picture, for a typical JPEG


def thumbnails(store: Store, addresses: Sequence[str]) -> list[str | None]:
    """A data URL for each stored image. None for one that is unreadable, or one too many."""
    from weaklink.files.images import fit_image

    shown = addresses[:MOST]
    share = min(ROOM // max(len(shown), 1), 100_000)
    side = max(min(int(math.sqrt(share / BYTES_PER_PIXEL)), LARGEST_SIDE), SMALLEST_SIDE)

    def shrink(address: str) -> str | None:
        try:
            # Hardly any attachment is WebP already, so it is encoded anew and loses its metadata.
            data = store.files.get(address)
            image = fit_image(data, side=side, max_bytes=share, types=("image/webp",))
        except (RowFailed, WeaklinkError):
            return None
        return f"data:{image.media_type};base64,{base64.b64encode(image.data).decode()}"

    with ThreadPoolExecutor(4) as pool:
        return [*pool.map(shrink, shown), *[None] * (len(addresses) - len(shown))]
