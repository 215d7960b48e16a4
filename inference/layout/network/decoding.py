"""Drawing several sequences at once, each within the grammar."""

import numpy as np
import torch
from torch import Tensor

from roomwright.inference.layout.network.language import MAX_TOKENS, WORD, A, B, Part, Word, next_words
from roomwright.inference.layout.network.model import Encoded, Infiller

MAX_LOCAL_TOKENS = 14
TEMPERATURE = 0.8


@torch.no_grad()
def decode(model: Infiller, encoded: Encoded, prompt: np.ndarray, count: int) -> list[np.ndarray]:
    """The target's tokens (n, 7), without START and STOP. The first sequence is the greedy one."""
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
    corners, firsts = np.zeros(count, int), np.zeros((count, 2))
    while (steps[-1][:, WORD] != Word.STOP).any():
        barred, is_late = np.full((count, len(Word)), -np.inf), len(steps) >= limit - 5
        for row, last, seen in zip(barred, steps[-1][:, WORD], corners, strict=True):
            row[list(next_words(start, Word(int(last)), seen, is_late))] = 0
        chosen = drawn(model.word(states), barred)
        places = model.place(encoded, states, chosen, drawn(model.point(encoded, states, chosen)))[:, 0].cpu().numpy()
        words = chosen[:, 0].cpu().numpy()
        step = np.column_stack([words, steps[-1][:, B], places, np.tile((Part.TARGET, len(steps)), (count, 1))])
        begins = np.isin(words, (Word.CORNER, Word.DOOR_JAMB, Word.WINDOW_JAMB))
        step[begins, A], step[begins, 5:7] = step[begins, B], 0
        step[words == Word.CLOSE, B] = firsts[words == Word.CLOSE]
        firsts[begins], corners = step[begins, B], np.where(begins, 1, corners + 1)
        steps.append(step)
        states, cache = model.read(encoded, torch.from_numpy(step).float()[:, None].to(device), cache)
    return [tokens[tokens[:, WORD] != Word.STOP] for tokens in np.stack(steps[1:], axis=1)[..., :7]]
