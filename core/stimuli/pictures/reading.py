"""Read a user's picture file, and make the plain copy of it that subjects are shown."""

import io
import struct
from dataclasses import dataclass

from PIL import ExifTags, Image, ImageChops, ImageCms, ImageStat

from puzzlebox.models.base.errors import PuzzleboxError

KINDS = ("PNG", "JPEG", "TIFF", "WEBP")
LARGEST_MB = 50
MOST_PIXELS = 50_000_000
LONGEST_SIDE = 1024  # of a stimulus, in pixels. Models scale larger ones down themselves
THUMBNAIL_SIDE = 192
TURNS = dict(  # a camera's note of its orientation -> what puts the picture upright
    enumerate(
        (
            "FLIP_LEFT_RIGHT",
            "ROTATE_180",
            "FLIP_TOP_BOTTOM",
            "TRANSPOSE",
            "ROTATE_270",
            "TRANSVERSE",
            "ROTATE_90",
        ),
        2,
    )
)
JPEG_START = b"\xff\xd8"
NOTICEABLE = 32  # of 255: by how much a pixel must differ from the background to count as drawn


@dataclass(frozen=True)
class Stimulus:
    """A picture as a study keeps it. Its file holds pixels alone: no name, date or place."""

    data: bytes
    thumbnail: bytes
    features: dict[str, float]
    is_blank: bool


def read_picture(data: bytes, name: str) -> Image.Image:
    """Turned as its camera meant, in sRGB, and on white where it is transparent."""
    too_large = PuzzleboxError(f"{name} has more than {MOST_PIXELS // 10**6} megapixels.")
    try:
        with Image.open(io.BytesIO(data), formats=KINDS) as opened:
            if opened.width * opened.height > MOST_PIXELS:
                raise too_large
            image = opened.copy()
            # Pillow's exif_transpose also rewrites the other tags, and fails on a faulty one.
            if turn := TURNS.get(opened.getexif().get(ExifTags.Base.Orientation, 1)):
                image = image.transpose(Image.Transpose[turn])
    except Image.DecompressionBombError:
        raise too_large from None
    except (
        OSError,
        SyntaxError,
        ValueError,
        TypeError,
        struct.error,
    ):  # as Pillow reports a damaged file
        raise PuzzleboxError(
            f"{name} is not a PNG, JPEG, TIFF or WebP picture, or it is damaged. Save it again in "
            "one of those formats."
        ) from None
    if image.mode in ("I", "F"):
        raise PuzzleboxError(f"{name} has 32-bit values, with no set white. Save it with 8 or 16.")
    if image.mode.startswith("I;16"):  # which Pillow would clip to white
        image = image.convert("I").point(lambda value: value / 257)
    image = _in_srgb(image.convert("RGBA") if image.has_transparency_data else image)
    if image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(white, image.convert("RGBA"))
    plain = image.convert("RGB")
    plain.info = {}
    return plain


def _in_srgb(image: Image.Image) -> Image.Image:
    """Like other viewers, this passes over a colour profile that does not fit the picture."""
    if "icc_profile" not in image.info or image.mode not in ("RGB", "RGBA", "CMYK"):
        return image
    own, mode = io.BytesIO(image.info["icc_profile"]), "RGBA" if image.mode == "RGBA" else "RGB"
    try:
        return (
            ImageCms.profileToProfile(image, own, ImageCms.createProfile("sRGB"), outputMode=mode)
            or image
        )
    except ImageCms.PyCMSError:
        return image


def is_plain(data: bytes) -> bool:
    """Whether a readable file is as a `Stimulus` has it."""
    with Image.open(io.BytesIO(data)) as image:
        image.load()  # a PNG file can have text after its pixels
        has_more = any(not str(key).startswith("jfif") for key in image.info)
        return image.format in ("PNG", "JPEG") and max(image.size) <= LONGEST_SIDE and not has_more


def read_stimulus(data: bytes, name: str) -> Stimulus:
    return as_stimulus(read_picture(data, name), is_a_photo=data.startswith(JPEG_START))


def as_stimulus(image: Image.Image, is_a_photo: bool = False) -> Stimulus:
    image = image.copy()
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE), Image.Resampling.LANCZOS)
    data = as_jpeg(image, 95) if is_a_photo else as_png(image)
    features = _measured(image)
    is_blank = image.getcolors(1) is not None
    return Stimulus(data, thumbnail_of(image), features, is_blank)


def thumbnail_of(image: Image.Image) -> bytes:
    small = image.copy()
    small.thumbnail((THUMBNAIL_SIDE, THUMBNAIL_SIDE), Image.Resampling.LANCZOS)
    return as_jpeg(small, 85)


def as_png(image: Image.Image) -> bytes:
    image.save(saved := io.BytesIO(), "PNG", compress_level=3)
    return saved.getvalue()


def as_jpeg(image: Image.Image, quality: int) -> bytes:
    image.save(saved := io.BytesIO(), "JPEG", quality=quality, subsampling=0)
    return saved.getvalue()


def _measured(image: Image.Image) -> dict[str, float]:
    """In per cent. The background is the middling colour of the picture's top and bottom edges."""
    edges = Image.new("RGB", (image.width, 2))
    edges.paste(image.crop((0, 0, image.width, 1)))
    edges.paste(image.crop((0, image.height - 1, image.width, image.height)), (0, 1))
    background = Image.new("RGB", image.size, tuple(ImageStat.Stat(edges).median))
    red, green, blue = ImageChops.difference(image, background).split()
    drawn = sum(ImageChops.lighter(red, ImageChops.lighter(green, blue)).histogram()[NOTICEABLE:])
    return {
        "area": round(100 * drawn / (image.width * image.height), 1),
        "brightness": round(ImageStat.Stat(image.convert("L")).mean[0] / 2.55, 1),
    }
