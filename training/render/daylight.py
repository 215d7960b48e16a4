"""The weather, and the view out of the windows."""

from dataclasses import dataclass

import cv2
import numpy as np

from roomwright.scene import sphere
from roomwright.training.homes.dice import Dice

VIEW_WIDTH = 1024


@dataclass(frozen=True, eq=False)
class Daylight:
    """`sky` is the radiance that windows let in, `sun` the irradiance from `towards_sun`, and `view` a panorama."""

    sky: np.ndarray
    sun: np.ndarray
    towards_sun: np.ndarray
    view: np.ndarray

    @staticmethod
    def draw(dice: Dice, night_allowed: bool, sunny_side: float) -> Daylight:
        """The sun, if it is out, stands near the bearing `sunny_side`."""
        night = night_allowed and dice.chance(0.12)
        blue = dice.uniform(0, 0.25)
        sky = np.array([1 - blue, 1 - blue / 2, 1]) * (0.02 if night else dice.spread(1.5, 8))
        sun = np.array([1.0, 0.88, 0.7]) * dice.uniform(2, 7) * (not night and dice.chance(0.35))
        height, bearing = dice.uniform(0.25, 0.95), sunny_side + dice.around(1.1)
        towards = np.array([np.cos(height) * np.cos(bearing), np.cos(height) * np.sin(bearing), np.sin(height)])
        return Daylight(sky, sun, towards, outdoor_view(dice) * sky * dice.spread(0.15, 1.2))


def outdoor_view(dice: Dice) -> np.ndarray:
    """Sky, ground, houses and trees, with the sky's brightness near 1."""
    height = VIEW_WIDTH // 2
    lat = sphere.latitude(np.arange(height), height)[:, None, None]
    sky = 1 - np.clip(lat * 2, 0, 1) * np.array([0.6, 0.35, 0.0]) * dice.random()
    ground = dice.choice([(0.16, 0.24, 0.08), (0.35, 0.33, 0.3)])
    view = np.ascontiguousarray(np.broadcast_to(np.where(lat > 0, sky, ground), (height, VIEW_WIDTH, 3)), np.float32)
    horizon = height // 2
    for _ in range(dice.choice([0, 6, 20])):
        left, wide, tall = dice.randrange(VIEW_WIDTH), dice.randint(30, 90), dice.randint(15, 70)
        tone = dice.uniform(0.25, 0.7)
        house = view[horizon - tall : horizon + 14, left : left + wide]
        house[:] = tone, tone * dice.uniform(0.75, 1), tone * dice.uniform(0.65, 0.9)
        house[np.ix_(np.arange(len(house)) % 12 > 6, np.arange(house.shape[1]) % 9 > 5)] *= 0.3
    for _ in range(dice.choice([4, 14, 30])):
        x, size = dice.randrange(VIEW_WIDTH), dice.uniform(6, 20)
        for _ in range(int(size * 7)):
            tone, centre = (
                dice.spread(0.08, 0.5),
                (int(dice.gauss(x, size)), int(dice.gauss(horizon - size, size * 0.8))),
            )
            cv2.circle(view, centre, dice.randint(2, 5), (tone * 0.7, tone, tone * 0.35), -1)
    return cv2.GaussianBlur(view, (0, 0), 0.8)
