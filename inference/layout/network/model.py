"""A U-Net over the grid, and a Transformer decoder whose coordinates point at its cells."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from roomwright.inference.layout.network.grid import CELLS, REACH, SLICES, Map, sliced
from roomwright.inference.layout.network.language import LOW, MAX_TOKENS, A, B, Part, Word

SIDE = CELLS // 2  # of the cells that are pointed at
PITCH = 2 * REACH / SIDE
OCTAVES = 12
KeysAndValues = tuple[Tensor, Tensor]


@dataclass(frozen=True)
class InfillerConfig:
    grid_width: int = 64
    width: int = 192
    heads: int = 6
    layers: int = 4
    local_ordering: str = "angle"
    global_ordering: str = "lexicographic"


class Encoded(NamedTuple):
    cells: Tensor  # (n, SIDE * SIDE, grid_width)
    keys: Tensor  # (n, SIDE * SIDE, 2 grid_width)
    memory: list[KeysAndValues]  # for each layer's cross-attention
    maps: Tensor  # (n, len(Map), CELLS, CELLS)

    @staticmethod
    def stacked(grids: Sequence[Encoded]) -> Encoded:
        cells, keys, memories, maps = zip(*grids, strict=True)
        layers = (zip(*layer, strict=True) for layer in zip(*memories, strict=True))
        memory = [(torch.cat(layer_keys), torch.cat(values)) for layer_keys, values in layers]
        return Encoded(torch.cat(cells), torch.cat(keys), memory, torch.cat(maps))


def _conv(inputs: int, outputs: int, size: int = 3, stride: int = 1, dilation: int = 1) -> nn.Module:
    conv = nn.Conv2d(inputs, outputs, size, stride, dilation * ((size - 1) // 2), dilation, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs))


class Block(nn.Module):
    def __init__(self, width: int, dilation: int = 1) -> None:
        super().__init__()
        self.body = nn.Sequential(_conv(width, width, dilation=dilation), nn.ReLU(inplace=True), _conv(width, width))

    def forward(self, x: Tensor) -> Tensor:
        return F.relu(x + self.body(x), inplace=True)


class Encoder(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.fine = nn.Sequential(_conv(SLICES + 1, width, 4, 2), nn.ReLU(), Block(width))
        self.middle = nn.Sequential(_conv(width, 2 * width, 4, 2), nn.ReLU(), Block(2 * width), Block(2 * width, 2))
        self.coarse = nn.Sequential(_conv(2 * width, 3 * width, 2, 2), *(Block(3 * width, d) for d in (1, 2, 4)))
        self.to_middle, self.to_fine = _conv(3 * width, 2 * width, 1), _conv(2 * width, width, 1)
        self.late_middle, self.late_fine = Block(2 * width), nn.Sequential(Block(width), Block(width))

    def forward(self, grid: Tensor) -> tuple[Tensor, Tensor]:
        fine = self.fine(grid)
        middle = self.middle(fine)
        coarse = self.coarse(middle)
        middle = self.late_middle(middle + F.interpolate(self.to_middle(coarse), scale_factor=2).to(middle.dtype))
        return self.late_fine(fine + F.interpolate(self.to_fine(middle), scale_factor=2).to(fine.dtype)), coarse


def _waves(spots: Tensor) -> Tensor:
    """(..., 2) in metres become (..., 4 OCTAVES)."""
    phases = (spots[..., None] * torch.logspace(-0.8, 1.1, OCTAVES, device=spots.device)).flatten(-2)
    return torch.cat([phases.sin(), phases.cos()], dim=-1)


def centre_of(cells: Tensor, side: int = SIDE) -> Tensor:
    return (torch.stack([cells % side, cells // side], dim=-1) + 0.5) * (2 * REACH / side) - REACH


def cell_of(spots: Tensor) -> Tensor:
    x, y = ((spots + REACH) / PITCH).long().clamp(0, SIDE - 1).unbind(-1)
    return y * SIDE + x


class Layer(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.own = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.ask, self.remember = (
            nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width)),
            nn.Linear(width, 2 * width),
        )
        self.from_own, self.from_grid = nn.Linear(width, width), nn.Linear(width, width)
        self.feed = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 3 * width), nn.GELU(), nn.Linear(3 * width, width)
        )

    def split(self, x: Tensor, count: int) -> tuple[Tensor, ...]:
        return x.unflatten(-1, (count, self.heads, -1)).permute(2, 0, 3, 1, 4).unbind()

    def forward(self, x: Tensor, memory: KeysAndValues, past: KeysAndValues | None) -> tuple[Tensor, KeysAndValues]:
        """With a `past`, x is one new token of each sequence. Several sequences may share one grid."""
        queries, keys, values = self.split(self.own(x), 3)
        if past:
            keys, values = (torch.cat(pair, 2) for pair in zip(past, (keys, values), strict=True))
        own = F.scaled_dot_product_attention(queries, keys, values, is_causal=not past)
        x = x + self.from_own(own.transpose(1, 2).flatten(2))
        (queries,) = self.split(self.ask(x).view(len(memory[0]), -1, x.shape[-1]), 1)
        x = x + self.from_grid(F.scaled_dot_product_attention(queries, *memory).transpose(1, 2).reshape(x.shape))
        return x + self.feed(x), (keys, values)


class Infiller(nn.Module):
    def __init__(self, config: InfillerConfig) -> None:
        super().__init__()
        self.config, grid, width, waves = config, config.grid_width, config.width, 4 * OCTAVES
        self.encoder = Encoder(grid).to(memory_format=torch.channels_last)
        self.maps = nn.Sequential(nn.Conv2d(grid, 4 * len(Map), 1), nn.PixelShuffle(2))
        nn.init.constant_(self.maps[0].bias[: 4 * Map.SILL], -4.0)  # type: ignore[index]
        self.memory = nn.Sequential(nn.Linear(3 * grid + waves, width), nn.LayerNorm(width))
        self.keys = nn.Sequential(nn.Linear(grid + waves, 2 * grid), nn.GELU(), nn.Linear(2 * grid, 2 * grid))
        self.words, self.next_word = nn.Embedding(len(Word), width), nn.Embedding(len(Word), width)
        self.positions = nn.Embedding(len(Part) * MAX_TOKENS, width)
        for embedding in (self.words, self.next_word, self.positions):
            nn.init.normal_(embedding.weight, std=0.2)
        self.embed = nn.Linear(2 * (grid + waves) + 4, width)
        self.layers = nn.ModuleList(Layer(width, config.heads) for _ in range(config.layers))
        self.norm, self.word = nn.LayerNorm(width), nn.Linear(width, len(Word))
        self.query = nn.Sequential(nn.Linear(width, width), nn.GELU(), nn.Linear(width, 2 * grid))
        self.settle = nn.Sequential(nn.Linear(width + grid + waves, 2 * width), nn.GELU(), nn.Linear(2 * width, 4))

    def encode(self, points: Tensor) -> Encoded:
        def listed(image: Tensor) -> Tensor:
            side = image.shape[-1]
            places = _waves(centre_of(torch.arange(side * side, device=image.device), side)).to(image.dtype)
            return torch.cat([image.flatten(2).mT, places.expand(len(image), -1, -1)], dim=-1)

        fine, coarse = self.encoder(sliced(points))
        memory = self.memory(listed(coarse))
        remembered = [layer.split(layer.remember(memory), 2) for layer in self.layers]  # type: ignore[operator]
        return Encoded(fine.flatten(2).mT, self.keys(listed(fine)), remembered, self.maps(fine).float())

    @staticmethod
    def _at(encoded: Encoded, spots: Tensor) -> Tensor:
        cells = cell_of(spots).view(len(encoded.cells), -1, 1).expand(-1, -1, encoded.cells.shape[-1])
        return torch.cat([encoded.cells.gather(1, cells).view(*spots.shape[:2], -1), _waves(spots)], dim=-1)

    def read(
        self, encoded: Encoded, tokens: Tensor, past: list[KeysAndValues] | None = None
    ) -> tuple[Tensor, list[KeysAndValues]]:
        """The state after each of the tokens (n, length, 9), and the key-value cache."""
        a, b, (word, part, position) = tokens[..., A], tokens[..., B], tokens[..., [0, -2, -1]].long().unbind(-1)
        described = [self._at(encoded, a), self._at(encoded, b), F.normalize(b - a, dim=-1), tokens[..., LOW : LOW + 2]]
        x = self.embed(torch.cat(described, dim=-1)) + self.words(word) + self.positions(part * MAX_TOKENS + position)
        cache = []
        for index, layer in enumerate(self.layers):
            x, kept = layer(x, encoded.memory[index], past[index] if past else None)
            cache.append(kept)
        return self.norm(x), cache

    def point(self, encoded: Encoded, states: Tensor, words: Tensor) -> Tensor:
        """Logits over the cells, for the spot of the next word."""
        queries = self.query(states + self.next_word(words))
        return (queries.view(len(encoded.keys), -1, queries.shape[-1]) @ encoded.keys.mT).view(*words.shape, -1)

    def place(self, encoded: Encoded, states: Tensor, words: Tensor, cells: Tensor) -> Tensor:
        """(n, length, 4): the spot within the chosen cell, and the two heights."""
        centres = centre_of(cells)
        found = self.settle(torch.cat([states + self.next_word(words), self._at(encoded, centres)], dim=-1)).float()
        return torch.cat([centres + PITCH * found[..., :2], found[..., 2:] + 1], dim=-1)

    def forward(self, points: Tensor, tokens: Tensor, cells: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """With the true tokens given: the maps, and each next token's word, cell and place within `cells`."""
        encoded, words = self.encode(points), tokens[:, 1:, 0].long()
        states, _ = self.read(encoded, tokens[:, :-1])
        return (
            encoded.maps,
            self.word(states),
            self.point(encoded, states, words),
            self.place(encoded, states, words, cells),
        )
