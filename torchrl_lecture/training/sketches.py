"""Quick pictures of a landscape for TensorBoard. Matplotlib loads slower than many jobs run."""

from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ..kernels import Array
from ..storage.landscape import Landscape

WIDTH, HEIGHT, MARGIN = 360, 240, 18
PAPER, INK, LEARNED, TRUE, FIRST_ACTION, FIRST_SHADE = 0, 1, 2, 3, 4, 14
ACTIONS = [(31, 119, 180), (255, 127, 14), (44, 160, 44), (214, 39, 40), (148, 103, 189)] * 2
SHADES = np.linspace((40, 20, 90), (250, 230, 60), 32).astype(int).tolist()
PALETTE = [
    c for rgb in [(255,) * 3, (0,) * 3, ACTIONS[0], (170,) * 3, *ACTIONS, *SHADES] for c in rgb
]


def sketches(landscape: Landscape) -> dict[str, Image.Image]:
    tables = {name: t for name, t in landscape.tables.items() if np.isfinite(t).any()}
    pictures = {}
    if "value" in tables:
        known = np.concatenate([tables[n].ravel() for n in ("value", "true value") if n in tables])
        low, high = known[np.isfinite(known)].min(), known[np.isfinite(known)].max()
        shares = {name: (table - low) / ((high - low) or 1.0) for name, table in tables.items()}
        caption = f"run {landscape.run}: value from {low:.3g} to {high:.3g}"
        if len(landscape.axes) == 1:
            pictures["pictures/value"] = _lines(
                shares, caption + ", truth in grey" * ("true value" in shares)
            )
        else:
            cells = FIRST_SHADE + shares["value"] * (len(SHADES) - 1)
            pictures["pictures/value"] = _cells(
                cells, landscape.is_map, caption + ", yellow highest"
            )
    if "action" in tables:
        caption = f"run {landscape.run}: action 0 blue, 1 orange, 2 green, 3 red, 4 purple"
        cells = FIRST_ACTION + tables["action"] % len(ACTIONS)
        pictures["pictures/policy"] = _cells(
            cells.reshape(len(cells), -1), landscape.is_map, caption
        )
    return pictures


@cache
def _font() -> ImageFont.ImageFont:
    return ImageFont.load_default_imagefont()


def _page(caption: str) -> Image.Image:
    page = Image.new("P", (WIDTH, HEIGHT + MARGIN), PAPER)
    page.putpalette(PALETTE)
    ImageDraw.Draw(page).text((2, 3), caption, INK, _font())
    return page


def _lines(shares: dict[str, Array], caption: str) -> Image.Image:
    page = _page(caption)
    for name, colour, width in (("true value", TRUE, 5), ("value", LEARNED, 2)):
        if name in shares:
            x, y = (
                np.linspace(4, WIDTH - 4, len(shares[name])),
                MARGIN + HEIGHT * (0.97 - 0.94 * shares[name]),
            )
            points = np.column_stack([x, y])[np.isfinite(y)]
            ImageDraw.Draw(page).line(
                points.ravel().tolist() * (1 + (len(points) == 1)), colour, width
            )
    return page


def _cells(colours: Array, is_map: bool, caption: str) -> Image.Image:
    rows = np.nan_to_num(
        colours if is_map else colours.T[::-1], nan=PAPER, posinf=PAPER, neginf=PAPER
    )
    cells = Image.frombytes("P", rows.shape[::-1], rows.astype(np.uint8).tobytes())
    page = _page(caption)
    page.paste(cells.resize((WIDTH, HEIGHT), Image.Resampling.NEAREST), (0, MARGIN))
    return page
