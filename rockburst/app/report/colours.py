"""The colour of each grade, for any number of grades. They darken, so they also print in grey."""

import numpy as np

RAMP = ((0xD5, 0xE5, 0xEE), (0xF6, 0xDD, 0x8C), (0xEE, 0x92, 0x47), (0xA3, 0x15, 0x28))
DARK_INK, LIGHT_INK = "#1d2630", "#ffffff"


def colours(count: int) -> list[tuple[str, str]]:
    """Give the fill of each grade, and an ink that can be read on it."""
    places, anchors = np.linspace(0, 1, count), np.linspace(0, 1, len(RAMP))
    channels = [np.interp(places, anchors, channel) for channel in np.transpose(RAMP)]
    fills = np.transpose(channels).round().astype(np.uint8)
    return [
        (f"#{fill.tobytes().hex()}", LIGHT_INK if place > 0.8 else DARK_INK)
        for fill, place in zip(fills, places, strict=True)
    ]
