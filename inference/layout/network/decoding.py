"""Drawing several sequences at once, each within the grammar."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from roomwright.inference.layout.network.grid import PLAIN_WALL, REACH, Map
from roomwright.inference.layout.network.language import MAX_TOKENS, WORD, A, B, Part, Word, next_words
from roomwright.inference.layout.network.model import Encoded, Infiller, centre_of

MAX_LOCAL_TOKENS = 14
TEMPERATURE = 0.8
CANDIDATES, BARE_COST = 64, 6.0


def _along_walls(logits: Tensor, starts: Tensor, walls: Tensor) -> Tensor:
    """Less likely by each metre that the encoder's own map shows no wall. The decoder squares off slanted ones."""
    scores, cells = logits.topk(CANDIDATES)
    spans = centre_of(cells) - starts[:, None]
    spots = starts[:, None, None] + spans[:, :, None] * torch.linspace(0, 1, 32, device=starts.device)[:, None]
    seen = F.grid_sample(walls, spots.flatten(0, 1)[None] / REACH, align_corners=False).view(*cells.shape, -1)
    bare = (1 - seen.mean(dim=2)) * spans.norm(dim=2)
    return torch.full_like(logits, -torch.inf).scatter(1, cells, scores - BARE_COST * bare)


@torch.no_grad()
def decode(model: Infiller, encoded: Encoded, prompt: np.ndarray, count: int) -> list[np.ndarray]:
    """The target's tokens (n, 7), without START and STOP. The first sequence is greedy, and every other guided."""
    device, start = encoded.keys.device, Word(int(prompt[-1, WORD]))
    limit = MAX_TOKENS if start == Word.START_ALL else MAX_LOCAL_TOKENS
    rng, heat = np.random.default_rng(0), np.append(0, np.full(count - 1, TEMPERATURE))[:, None]

    def drawn(logits: Tensor, barred: np.ndarray | float = 0.0) -> Tensor:
        scores = logits[:, 0].float().cpu().numpy() + barred
        likeliest = np.argpartition(-scores, 12, axis=1)[:, :12]
        scores = np.take_along_axis(scores, likeliest, 1) + heat * rng.gumbel(size=likeliest.shape)
        return torch.from_numpy(np.take_along_axis(likeliest, scores.argmax(axis=1)[:, None], 1)).to(device)

    states, cache = model.read(encoded, torch.from_numpy(prompt).float()[None].to(device))
    states, steps = states[:, -1:].expand(count, -1, -1), [np.tile(prompt[-1], (count, 1))]
    walls = F.max_pool2d((encoded.maps[:, Map.WALL, None].sigmoid() / PLAIN_WALL).clamp(max=1), 3, 1, 1)
    corners, firsts = np.zeros(count, int), np.zeros((count, 2))
    while (steps[-1][:, WORD] != Word.STOP).any():
        barred, is_late = np.full((count, len(Word)), -np.inf), len(steps) >= limit - 5
        for row, last, seen in zip(barred, steps[-1][:, WORD], corners, strict=True):
            row[list(next_words(start, Word(int(last)), seen, is_late))] = 0
        chosen = drawn(model.word(states), barred)
        cells, words = model.point(encoded, states, chosen), chosen[:, 0].cpu().numpy()
        if (guided := np.flatnonzero((words == Word.WALL) & (np.arange(count) % 2 == 1))).size:
            cells[guided, 0] = _along_walls(
                cells[guided, 0], torch.from_numpy(steps[-1][guided][:, B]).to(cells), walls
            )
        places = model.place(encoded, states, chosen, drawn(cells))[:, 0].cpu().numpy()
        step = np.column_stack([words, steps[-1][:, B], places, np.tile((Part.TARGET, len(steps)), (count, 1))])
        begins = np.isin(words, (Word.CORNER, Word.DOOR_JAMB, Word.WINDOW_JAMB))
        step[begins, A], step[begins, 5:7] = step[begins, B], 0
        step[words == Word.CLOSE, B] = firsts[words == Word.CLOSE]
        firsts[begins], corners = step[begins, B], np.where(begins, 1, corners + 1)
        steps.append(step)
        states, cache = model.read(encoded, torch.from_numpy(step).float()[:, None].to(device), cache)
    return [tokens[tokens[:, WORD] != Word.STOP] for tokens in np.stack(steps[1:], axis=1)[..., :7]]
