import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from examples import longest_wall, with_bent_corner, worst_gap
from roomwright import resources
from roomwright.inference import Infill, estimate_layout, fix
from roomwright.inference.layout.network import language
from roomwright.inference.layout.network.decoding import decode
from roomwright.inference.layout.network.grid import CELL, REACH, packed, sliced
from roomwright.inference.layout.network.language import ORDERINGS, WORD, A, B, Part, Word
from roomwright.inference.layout.network.model import Infiller, InfillerConfig
from roomwright.inference.layout.network.rooms import proposed_loops
from roomwright.inference.weights import load_network
from roomwright.scene import Layout, RoomwrightError
from roomwright.scene.metrics import average_f1, volume_iou
from roomwright.scene.rooms import rooms
from roomwright.training.infilling.examples import draw_example
from roomwright.training.infilling.surveys import Survey, ase_scenes, ase_survey


@pytest.fixture(scope="module")
def survey(walk, walk_truth):
    return Survey.of(walk, walk_truth, np.random.default_rng(0))


def is_grammatical(start, words):
    last, corners = start, 0
    for word in words:
        if word not in language.next_words(start, Word(last), corners, is_late=False):
            return False
        last, corners = word, 1 if word == Word.CORNER else corners + 1
    return last == Word.STOP


@pytest.mark.parametrize("ordering", ORDERINGS)
def test_spelt_rooms_are_read_back(walk_truth, ordering):
    own = [language.chain_tokens(walk_truth, room)[0] for room in rooms(walk_truth)]
    loops = proposed_loops((language.spelt_rooms(own, ordering, np.random.default_rng(0)),))
    assert sorted(sorted(map(tuple, loop)) for loop in loops) == sorted(
        sorted(map(tuple, room.corners[:-1])) for room in rooms(walk_truth)
    )


@settings(max_examples=60)
@given(st.integers(0, 10**6), st.sampled_from(ORDERINGS))
def test_examples_are_grammatical_and_hide_their_target(survey, seed, ordering):
    config = InfillerConfig(local_ordering=ordering, global_ordering=ordering)
    tokens = draw_example(survey, config, np.random.default_rng(seed))["tokens"]
    tokens = tokens[tokens[:, WORD] != Word.PAD]
    context, target = tokens[tokens[:, -2] != Part.TARGET], tokens[tokens[:, -2] == Part.TARGET]
    assert (np.diff(tokens[:, -2]) >= 0).all()
    assert is_grammatical(Word(target[0, WORD]), target[1:, WORD])
    for entity in target[np.isin(target[:, WORD], (Word.WALL, Word.DOOR, Word.WINDOW))]:
        assert not (np.abs(context[:, :5] - entity[:5]).max(axis=1) < 0.02).any()


@pytest.mark.parametrize("start", [Word.START_ALL, Word.START_WALLS, Word.START_DOOR, Word.START_WINDOW])
def test_even_random_weights_decode_within_the_grammar(start):
    torch.manual_seed(0)
    model = Infiller(InfillerConfig(grid_width=8, width=24, layers=1)).eval()
    prompt = language.placed(language.token(start)[None], Part.TARGET)
    for tokens in decode(model, model.encode(torch.rand(1, 100, 4)), prompt, 6):
        assert is_grammatical(start, [*tokens[:, WORD], Word.STOP])
        joins = np.isin(tokens[1:, WORD], (Word.WALL, Word.CLOSE))
        assert np.array_equal(tokens[1:, A][joins], tokens[:-1, B][joins])


@torch.no_grad()
def test_cache_gives_what_reading_everything_again_does(survey):
    model = load_network(Infiller, InfillerConfig, resources.INFILLING_WEIGHTS, torch.device("cpu"))
    example = draw_example(survey, model.config, np.random.default_rng(0))
    encoded, tokens = model.encode(torch.from_numpy(example["points"])[None]), torch.from_numpy(example["tokens"])[None]
    stepped, _ = model.read(
        encoded, tokens[:, 5:6].expand(3, -1, -1), model.read(encoded, tokens[:, :5].expand(3, -1, -1))[1]
    )
    assert torch.allclose(stepped, model.read(encoded, tokens[:, :6])[0][:, 5:], atol=1e-3)


def test_grid_keeps_a_points_place_within_its_cell():
    rows = packed(np.array([[1.234, -5.678, 1.0]]), np.ones(1), np.empty((0, 3)))
    counts = sliced(torch.from_numpy(rows)[None])[0].expm1().sum(dim=0).numpy()
    y, x = (np.average(axis, weights=counts) for axis in np.indices(counts.shape))
    assert (np.array([x, y]) + 0.5) * CELL - REACH == pytest.approx([1.234, -5.678], abs=1e-3)


def test_network_alone_finds_rooms_and_mends_a_corner(walk, walk_truth):
    assert volume_iou(estimate_layout(walk, proposer="network"), walk_truth) > 0.85
    wrong, ids = with_bent_corner(walk_truth, longest_wall(walk_truth))
    assert worst_gap(fix(walk, wrong, Infill(ids), proposer="network"), walk_truth) < 0.1


def test_network_alone_is_refused_for_a_photograph(room):
    with pytest.raises(RoomwrightError, match="reads scans"):
        estimate_layout(room, proposer="network")


@pytest.mark.slow
def test_building_larger_than_the_grid_is_read_in_parts(walk, walk_truth):
    shifts = [(14.0 * column, 13.0 * row, 0.0) for column in range(3) for row in range(2)]
    positions = np.vstack([walk.trajectory.positions + shift for shift in shifts])
    walked = type(walk.trajectory)(np.arange(len(positions)), positions, np.zeros((len(positions), 4)))
    points = np.vstack([walk.points + shift for shift in shifts])
    found = estimate_layout(type(walk)(points, np.tile(walk.deviations, len(shifts)), walked))
    walls = tuple(wall for shift in shifts for wall in walk_truth.moved(shift=shift).walls)
    assert volume_iou(found, Layout(walls)) > 0.93
    assert average_f1(found, Layout(walls), "wall") > 80


def test_aria_synthetic_environments_are_read(survey):
    assert ase_scenes(resources.SAMPLE_WALK.parent) == [resources.SAMPLE_WALK]
    assert np.array_equal(ase_survey(resources.SAMPLE_WALK).entities, survey.entities)
    with pytest.raises(RoomwrightError, match="not Aria Synthetic"):
        ase_scenes(resources.ICONS)
