from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annualbert.storage.store import Store
from annualbert.training.batches import Blocks, PaperRows, Schedule, fixed_sample, mask
from annualbert.training.job import Recipe
from annualbert.training.token_kinds import TokenKinds
from annualbert.vocabulary.reserved import CLS, FIRST_WORD, MASK, PAD, SEP
from tests.training.toy import RECIPE, token_file

KINDS = TokenKinds.whole_words(50_000)


def blocks_of(folder, lengths, max_length):
    ids = np.split(FIRST_WORD + np.arange(sum(lengths)), np.cumsum(lengths)[:-1])
    files = [token_file(Store(folder), f"{n}.bin", part) for n, part in enumerate(ids)]
    return Blocks(folder, files, max_length, KINDS)


@given(st.lists(st.integers(0, 40), min_size=1, max_size=5).filter(sum), st.integers(8, 20))
def test_every_token_is_in_a_full_block_across_files(tmp_path_factory, lengths, max_length):
    blocks = blocks_of(tmp_path_factory.mktemp("blocks"), lengths, max_length)
    rows = blocks.rows(np.arange(len(blocks)))
    assert rows.shape[1] == min(max_length, sum(lengths) + 2)
    assert (rows[:, 0] == CLS).all() and (rows[:, -1] == SEP).all()
    assert (np.diff(rows[:, 1:-1]) == 1).all()
    assert set(rows[:, 1:-1].flat) == set(range(FIRST_WORD, FIRST_WORD + sum(lengths)))


def test_masking_is_fifteen_percent_and_eighty_ten_ten():
    rows = np.random.default_rng(0).integers(FIRST_WORD, 50_000, (1000, 500))
    batch = mask(rows, 0.15, KINDS, np.random.default_rng(1))
    shown, true = batch.inputs[batch.chosen], rows[batch.chosen]
    assert batch.chosen.mean() == pytest.approx(0.15, abs=0.002)
    assert (shown == MASK).mean() == pytest.approx(0.8, abs=0.005)
    assert (shown == true).mean() == pytest.approx(0.1, abs=0.005)
    assert (shown[shown != MASK] >= FIRST_WORD).all()
    assert (batch.inputs[~batch.chosen] == rows[~batch.chosen]).all()


def test_control_tokens_markers_and_unknown_words_are_never_masked():
    rows = np.tile(np.arange(FIRST_WORD + 1), (200, 1))
    batch = mask(rows, 0.9, KINDS, np.random.default_rng(0))
    assert set(rows[batch.chosen]) == {FIRST_WORD}


def test_each_epoch_sees_every_block_once_with_new_order_and_masks(tmp_path):
    schedule = Schedule(blocks_of(tmp_path, [13 * 16], 18), Recipe(**RECIPE), salt=1)
    batches = list(schedule.from_step(0))
    assert [len(batch.inputs) for batch in batches] == [6, 6, 1, 6, 6, 1]
    first, second = (
        {row[1]: tuple(chosen) for b in epoch for row, chosen in zip(*b[::2], strict=True)}
        for epoch in (batches[:3], batches[3:])
    )
    assert Counter(first.keys()) == Counter(second.keys()) and len(first) == 13
    assert list(first) != list(second)
    assert first != second


@pytest.mark.parametrize("step", range(6))
def test_resuming_changes_no_batch(tmp_path, step):
    schedule = Schedule(blocks_of(tmp_path, [13 * 16], 18), Recipe(**RECIPE), salt=1)
    unbroken = list(schedule.from_step(0))[step:]
    for expected, resumed in zip(unbroken, schedule.from_step(step), strict=True):
        assert all(map(np.array_equal, expected, resumed))


def test_heldout_positions_all_show_the_mask(tmp_path):
    batch = fixed_sample(blocks_of(tmp_path, [5000], 18))
    assert batch.chosen.any() and np.array_equal(batch.inputs == MASK, batch.chosen)


def test_unpacked_rows_hold_one_paper_each_cut_or_padded(tmp_path):
    files = [
        token_file(Store(tmp_path), name, ids)
        for name, ids in [("a", [11, SEP, 12, 13, 14, 15, SEP]), ("b", [16, 17, SEP])]
    ]
    papers = PaperRows(tmp_path, files, 5, KINDS)
    assert papers.rows(np.arange(len(papers))).tolist() == [
        [CLS, 11, SEP, PAD, PAD],
        [CLS, 12, 13, 14, SEP],
        [CLS, 16, 17, SEP, PAD],
    ]


def test_replay_adds_its_share_of_earlier_blocks_and_drops_none_of_the_years_own(tmp_path):
    own = blocks_of(tmp_path / "own", [40 * 16], 18)
    file = token_file(Store(tmp_path), "earlier.bin", 1000 + np.arange(16 * 500))
    recipe = Recipe(**RECIPE, replay=0.25)
    schedule = Schedule(own, recipe, 1, Blocks(tmp_path, [file], 18, KINDS))
    firsts = np.concatenate([batch.original[:, 1] for batch in schedule.from_step(0)])
    epochs = firsts.reshape(2, 50)
    for epoch in epochs:
        assert sorted(epoch[epoch < 1000]) == list(FIRST_WORD + 16 * np.arange(40))
    assert set(epochs[0]) != set(epochs[1])
