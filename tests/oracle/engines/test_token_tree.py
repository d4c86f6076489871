import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from wilkins_oracle.engines.tree.stems import Stems
from wilkins_oracle.engines.tree.token_tree import TokenTree, padded

prompts = st.lists(st.lists(st.integers(0, 2), min_size=1, max_size=6), min_size=1, max_size=30)


def starts(prompt):
    return [tuple(prompt[: end + 1]) for end in range(len(prompt))]


def spellings(tree):
    return [tuple(tree.prompts[row, : end + 1]) for row, end in zip(tree.rows, tree.positions, strict=True)]


@settings(derandomize=True, deadline=None)
@given(prompts)
def test_the_nodes_are_the_distinct_starts_in_order(prompts):
    tree = TokenTree(padded(sorted(prompts)))
    spelt = spellings(tree)
    assert spelt == sorted({start for prompt in prompts for start in starts(prompt)})
    assert [list(spelt[tip]) for tip in tree.tips] == sorted(prompts)


@settings(derandomize=True, deadline=None)
@given(prompts, st.booleans(), st.integers(1, 3))
def test_each_node_sees_its_ancestors_alone(prompts, is_sorted, step):
    tree = TokenTree(padded(sorted(prompts) if is_sorted else prompts))
    spelt, nodes = spellings(tree), np.arange(0, tree.size, step)
    blocks = tree.blocks(nodes, 4)
    assert set(blocks.queries.flat) == set(nodes)
    for queries, keys, first, end in zip(*blocks, strict=True):
        assert keys.max() <= queries.max()  # later nodes are not computed yet
        for query in queries:
            assert [spelt[key] for key in keys[(first <= query) & (query < end)]] == starts(spelt[query])


@settings(derandomize=True, deadline=None)
@given(st.lists(prompts, max_size=8), st.integers(0, 12), st.integers(0, 4))
def test_a_slot_that_is_not_computed_again_still_holds_its_node(batches, room, stem_length):
    stems, memory = Stems(room, scratch_room=180), {}
    for batch in batches:
        tree = TokenTree(padded(sorted(batch)))
        slots, is_fresh, spare = stems.place(tree, np.minimum(tree.lengths, stem_length))
        assert len({*slots, *spare}) == tree.size + len(spare) >= stems.scratch_room
        memory.update(dict.fromkeys(spare))
        for slot, fresh, spelling in zip(slots, is_fresh, spellings(tree), strict=True):
            assert fresh or memory[slot] == spelling
            memory[slot] = spelling
    stems.trim()
    assert len(stems) <= room


def test_stems_outlive_scratch():
    stems, tree = Stems(stem_room=4, scratch_room=8), TokenTree(padded([[1, 2, 3, 4, 5]]))
    fresh = [tree.tokens[stems.place(tree, np.array([3]))[1]].tolist() for _ in range(2)]
    assert fresh == [[1, 2, 3, 4, 5], [4, 5]]
