"""Drawing several sequences at once, each within the grammar."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from roomwright.inference.layout.network.grid import PLAIN_WALL, REACH, Map
from roomwright.inference.layout.network.language import MAX_TOKENS, WORD, A, B, Part, Word, next_words
from roomwright.inference.layout.network.model import Encoded, Infiller, centre_of
from roomwright.inference.progress import Progress, silent

MAX_LOCAL_TOKENS = 14
TEMPERATURE = 0.8
CANDIDATES, BARE_COST = 64, 6.0


def _along_walls(logits: Tensor, starts: Tensor, walls: Tensor, weights: Tensor) -> tuple[Tensor, Tensor]:
    """The likeliest cells, each less so by every metre on the way to it where the encoder's map shows no wall.

    By itself the decoder squares off slanted walls.
    """
    scores, cells = logits.topk(CANDIDATES)
    spans = centre_of(cells) - starts[:, None]
    spots = starts[:, None, None] + spans[:, :, None] * torch.linspace(0, 1, 32, device=starts.device)[:, None]
    seen = F.grid_sample(walls, spots.view(len(walls), -1, 32, 2) / REACH, align_corners=False).view(*cells.shape, -1)
    bare = (1 - seen.mean(dim=2)) * spans.norm(dim=2)
    return scores - weights[:, None] * bare, cells


@torch.no_grad()
def decode(
    model: Infiller, encoded: Encoded, prompt: np.ndarray, samples: int, progress: Progress = silent
) -> list[np.ndarray]:
    """For each grid, `samples` targets (n, 7) without START and STOP. The first is greedy, and every other guided."""
    device, start, count = encoded.keys.device, Word(int(prompt[-1, WORD])), samples * len(encoded.keys)
    limit, turn = MAX_TOKENS if start == Word.START_ALL else MAX_LOCAL_TOKENS, np.arange(count) % samples
    rng, heat = np.random.default_rng(0), TEMPERATURE * (turn > 0)[:, None]

    def drawn(logits: Tensor, barred: np.ndarray | float = 0.0) -> Tensor:
        scores = logits.float().cpu().numpy() + barred
        likeliest = np.argpartition(-scores, 12, axis=1)[:, :12]
        scores = np.take_along_axis(scores, likeliest, 1) + heat * rng.gumbel(size=likeliest.shape)
        return torch.from_numpy(np.take_along_axis(likeliest, scores.argmax(axis=1)[:, None], 1)).to(device)

    states, cache = model.read(encoded, torch.from_numpy(prompt).float().to(device).expand(len(encoded.keys), -1, -1))
    cache = [(keys.repeat_interleave(samples, 0), values.repeat_interleave(samples, 0)) for keys, values in cache]
    states, steps = states[:, -1:].repeat_interleave(samples, 0), [np.tile(prompt[-1], (count, 1))]
    walls = F.max_pool2d((encoded.maps[:, Map.WALL, None].sigmoid() / PLAIN_WALL).clamp(max=1), 3, 1, 1)
    corners, firsts = np.zeros(count, int), np.zeros((count, 2))
    while (steps[-1][:, WORD] != Word.STOP).any():
        barred, is_late = np.full((count, len(Word)), -np.inf), len(steps) >= limit - 5
        for row, last, seen in zip(barred, steps[-1][:, WORD], corners, strict=True):
            row[list(next_words(start, Word(int(last)), seen, is_late))] = 0
        progress(0.0, "Proposing rooms")
        chosen = drawn(model.word(states)[:, 0], barred)
        words = chosen[:, 0].cpu().numpy()
        starts, weights = (
            torch.from_numpy(values).float().to(device)
            for values in (steps[-1][:, B], BARE_COST * (words == Word.WALL) * (turn % 2))
        )
        scores, cells = _along_walls(model.point(encoded, states, chosen)[:, 0], starts, walls, weights)
        places = model.place(encoded, states, chosen, cells.gather(1, drawn(scores)))[:, 0].cpu().numpy()
        step = np.column_stack([words, steps[-1][:, B], places, np.tile((Part.TARGET, len(steps)), (count, 1))])
        begins = np.isin(words, (Word.CORNER, Word.DOOR_JAMB, Word.WINDOW_JAMB))
        step[begins, A], step[begins, 5:7] = step[begins, B], 0
        step[words == Word.CLOSE, B] = firsts[words == Word.CLOSE]
        firsts[begins], corners = step[begins, B], np.where(begins, 1, corners + 1)
        steps.append(step)
        states, cache = model.read(encoded, torch.from_numpy(step).float()[:, None].to(device), cache)
    return [tokens[tokens[:, WORD] != Word.STOP] for tokens in np.stack(steps[1:], axis=1)[..., :7]]
