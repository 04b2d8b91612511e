"""Read a user's picture file."""

import io

from PIL import Image, ImageOps

from puzzlebox.models.base.errors import PuzzleboxError

KINDS = ("PNG", "JPEG", "TIFF", "WEBP")
LARGEST_MB = 50
MOST_PIXELS = 50_000_000


def read_picture(data: bytes, name: str) -> Image.Image:
    """Turned as its camera meant, and on white where it is transparent."""
    too_large = PuzzleboxError(f"{name} has more than {MOST_PIXELS // 10**6} megapixels.")
    try:
        with Image.open(io.BytesIO(data), formats=KINDS) as opened:
            if opened.width * opened.height > MOST_PIXELS:
                raise too_large
            image = ImageOps.exif_transpose(opened)
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, SyntaxError, ValueError):  # as Pillow reports a damaged file
        raise PuzzleboxError(
            f"{name} is not a PNG, JPEG, TIFF or WebP picture, or it is damaged. Save a drawing as PNG "
            "at 600 dpi."
        ) from None
    if image.mode.startswith("I;16"):  # which Pillow would clip to white
        image = image.convert("I").point(lambda value: value / 257)
    white = Image.new("RGBA", image.size, "white")
    return Image.alpha_composite(white, image.convert("RGBA")).convert("RGB")
