"""What surfaces are made of, and a room's choice of them."""

import colorsys
from dataclasses import dataclass, replace

from roomwright.training.homes.dice import Dice

Colour = tuple[float, float, float]
WHITE: Colour = (1.0, 1.0, 1.0)
# How many corners a tracking camera finds on each pattern, against about 0.02 on blank paint.
BUSYNESS = {"plaster": 0.06, "concrete": 0.3, "fabric": 0.15, "leather": 0.08, "wood": 0.3, "carpet": 0.25, "art": 2.5}


@dataclass(frozen=True)
class Material:
    """Colours are linear. A `pattern`, drawn from `seed`, repeats every `size` metres.

    A tinted pattern is scaled so that its mean is `colour`; otherwise it keeps its own colours.
    """

    colour: Colour
    pattern: str | None = None
    seed: int = 0
    size: float = 1.0
    tinted: bool = True
    roughness: float = 0.7
    metal: bool = False
    glow: float = 0.0

    @property
    def busyness(self) -> float:
        return 0.02 if self.pattern is None else BUSYNESS.get(self.pattern, 0.8)


MIRROR = Material((0.9, 0.9, 0.9), roughness=0.02, metal=True)
SCREEN = Material((0.008, 0.008, 0.01), roughness=0.15)
PORCELAIN = Material((0.85, 0.85, 0.83), roughness=0.12)
BLACK = Material((0.02, 0.02, 0.02), roughness=0.45)


def hsv(hue: float, saturation: float, value: float) -> Colour:
    red, green, blue = (channel**2.2 for channel in colorsys.hsv_to_rgb(hue % 1, saturation, value))
    return red, green, blue


def any_colour(dice: Dice) -> Colour:
    hue = dice.weighted({dice.gauss(0.07, 0.06): 5, dice.gauss(0.58, 0.05): 2, dice.random(): 3})
    return hsv(hue, dice.betavariate(1.2, 2) * 0.9, dice.uniform(0.2, 0.9))


def pale(dice: Dice) -> Colour:
    hue = dice.gauss(0.11, 0.03) if dice.chance(0.7) else dice.random()
    return hsv(hue, dice.betavariate(1, 4) * 0.35, dice.uniform(0.8, 0.94))


def grey(dice: Dice) -> Colour:
    return hsv(dice.choice([0.1, 0.6]), dice.uniform(0, 0.1), dice.uniform(0.14, 0.8))


def timber(dice: Dice) -> Colour:
    return hsv(dice.gauss(0.075, 0.015), dice.uniform(0.25, 0.62), dice.uniform(0.28, 0.82))


def patterned(dice: Dice, pattern: str, colour: Colour, size: float, roughness: float = 0.7) -> Material:
    natural = pattern in ("art", "rug", "wallpaper") or (pattern in ("brick", "marble", "tiles") and dice.chance(0.5))
    return Material(colour, pattern, dice.new_seed(), size * dice.spread(0.75, 1.35), not natural, roughness)


def wood(dice: Dice) -> Material:
    return patterned(dice, "wood", timber(dice), 1.0, dice.uniform(0.3, 0.6))


def metal(dice: Dice) -> Material:
    colour = dice.weighted({(0.6, 0.6, 0.62): 3, (0.7, 0.5, 0.2): 1, (0.04, 0.04, 0.04): 2})
    return Material(colour, roughness=dice.uniform(0.25, 0.45), metal=True)


def cloth(dice: Dice, colour: Colour | None = None) -> Material:
    pattern = dice.weighted({"fabric": 7, "leather": 1.5, "wallpaper": 1})
    return patterned(dice, pattern, colour or any_colour(dice), 0.45, 0.45 if pattern == "leather" else 0.95)


def _wall_finish(dice: Dice, plain: float, tiled: bool) -> Material:
    colour = dice.weighted({pale: 7, any_colour: 1.6, grey: 1.2})(dice)
    weights = {"wallpaper": 1.2, "brick": 0.9, "boards": 0.6, "concrete": 0.5, "tiles": 10 if tiled else 0.3}
    pattern = dice.weighted({"paint": plain, "plaster": plain / 2, "stone": 0.1} | weights)
    if pattern == "paint":
        return Material(colour, roughness=dice.uniform(0.5, 0.9))
    colour = timber(dice) if pattern == "boards" and dice.chance(0.7) else colour
    return patterned(dice, pattern, colour, 0.8 if pattern == "wallpaper" else 1.6, 0.2 if pattern == "tiles" else 0.8)


def _floor_finish(dice: Dice, tiled: bool) -> Material:
    weights = {"boards": 6, "parquet": 1, "tiles": 15 if tiled else 2.5, "carpet": 1.8, "concrete": 1.6, "marble": 0.5}
    pattern = dice.weighted(weights | {"rug": 0.3, "plaster": 0.6})
    wooden = pattern in ("boards", "parquet") and dice.chance(0.88)
    colour = timber(dice) if wooden else dice.weighted({pale: 3, grey: 3, timber: 2, any_colour: 1})(dice)
    return patterned(dice, pattern, colour, 2.0, 0.95 if pattern in ("carpet", "rug") else dice.uniform(0.14, 0.55))


@dataclass(frozen=True)
class Palette:
    wall: Material
    accent: Material
    floor: Material
    ceiling: Material
    trim: Material
    wood: Material
    metal: Material
    upholstery: Material
    cabinet: Material
    lamplight: Colour

    @staticmethod
    def draw(dice: Dice, tiled: bool) -> Palette:
        wall, timberwork = _wall_finish(dice, 7, tiled), wood(dice)
        ceilings = {
            Material(pale(dice)): 10.0,
            wall: 1.5,
            Material(grey(dice)): 0.7,
            patterned(dice, "boards", timber(dice), 2): 1,
            replace(patterned(dice, "tiles", pale(dice), 3), tinted=True): 0.8,
            patterned(dice, "concrete", grey(dice), 2): 0.6,
        }
        white, warmth = Material(pale(dice), roughness=0.4), dice.uniform(-0.1, 0.6)
        return Palette(
            wall=wall,
            accent=_wall_finish(dice, 1.5, tiled),
            floor=_floor_finish(dice, tiled),
            ceiling=dice.weighted(ceilings),
            trim=dice.weighted({white: 6, timberwork: 2.5, Material(grey(dice), roughness=0.4): 1}),
            wood=timberwork,
            metal=metal(dice),
            upholstery=cloth(dice, dice.choice([any_colour, grey, pale])(dice)),
            cabinet=dice.weighted({white: 3, timberwork: 4, Material(any_colour(dice), roughness=0.35): 1.5}),
            lamplight=(1.0, 1 - 0.45 * warmth, 1 - warmth),
        )
