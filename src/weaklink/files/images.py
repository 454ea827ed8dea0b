"""Converting and shrinking images to what a provider takes."""

import io
import warnings
from collections.abc import Iterator, Sequence

from PIL import ExifTags, ImageOps
from PIL import Image as Pillow

from weaklink.errors import RowFailed
from weaklink.files import limits
from weaklink.records import Image

# Pillow knows many more, some of which start other programs.
_READABLE = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF", "AVIF")
_SMALLEST_SIDE = 16


def fit_image(data: bytes, *, side: int, max_bytes: int, types: Sequence[str]) -> Image:
    """The image as one of the media `types`, within both limits. One that fits is unchanged."""
    try:
        picture = _open(data)
        media_type = picture.get_format_mimetype() or ""  # type: ignore[attr-defined]
        fits = media_type in types and max(picture.size) <= side and len(data) <= max_bytes
        if fits and _is_plain(picture):
            picture.load()  # finds damage here, and not at the provider
            return Image(media_type, data)
        picture.draft(None, (side, side))  # JPEG can skip the detail that would be lost
        versions = _versions(_upright_rgb(picture), side, types, media_type == "image/jpeg")
        for version in versions:
            if len(version.data) <= max_bytes:
                return version
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        cause = "its format is unknown" if "cannot identify" in str(error) else error
        raise RowFailed(f"The image cannot be read: {cause}. Save it as PNG or JPEG.") from None
    raise RowFailed(f"The image cannot be made {' or '.join(types)} within {max_bytes:,} bytes.")


def _open(data: bytes) -> Pillow.Image:
    too_large = RowFailed(
        f"The image has more than the limit of {limits.MAX_IMAGE_PIXELS:,} pixels. Shrink it."
    )
    try:
        with warnings.catch_warnings(action="ignore", category=Pillow.DecompressionBombWarning):
            picture = Pillow.open(io.BytesIO(data), formats=_READABLE)
    except Pillow.DecompressionBombError:
        raise too_large from None
    if picture.width * picture.height > limits.MAX_IMAGE_PIXELS:
        raise too_large
    return picture


def _is_plain(picture: Pillow.Image) -> bool:
    """Whether every provider will show it as a person sees it."""
    return (
        picture.mode in ("1", "L", "P", "RGB")
        and not picture.has_transparency_data
        and not getattr(picture, "is_animated", False)
        and picture.getexif().get(ExifTags.Base.Orientation, 1) == 1
    )


def _upright_rgb(picture: Pillow.Image) -> Pillow.Image:
    ImageOps.exif_transpose(picture, in_place=True)
    if picture.mode.startswith("I"):  # 16 bits a pixel, which a plain conversion clips to white
        picture = picture.convert("I").point(lambda level: level / 257)
    if not picture.has_transparency_data:
        return picture.convert("RGB")
    # Dropping transparency would leave a chart's black lines on black.
    white = Pillow.new("RGBA", picture.size, "white")
    return Pillow.alpha_composite(white, picture.convert("RGBA")).convert("RGB")


def _versions(
    picture: Pillow.Image, side: int, types: Sequence[str], is_photo: bool
) -> Iterator[Image]:
    """Ever smaller files. Drawings try PNG first, which keeps their lettering sharp."""
    formats = ("jpeg", "webp", "png") if is_photo else ("png", "jpeg", "webp")
    side = min(side, max(picture.size))
    while True:
        picture.thumbnail((side, side), Pillow.Resampling.LANCZOS)
        for format in [format for format in formats if f"image/{format}" in types][:2]:
            output = io.BytesIO()
            picture.save(output, format, quality=88)
            yield Image(f"image/{format}", output.getvalue())
        side = side * 3 // 4
        if side < _SMALLEST_SIDE:
            return
