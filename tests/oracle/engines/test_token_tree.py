import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from wilkins_oracle.engines.tree.token_tree import TokenTree, attention_blocks

prompts = st.lists(st.lists(st.integers(0, 2), min_size=1, max_size=6), min_size=1, max_size=40)


def spelling(tree, node):
    return tree.tokens[tree.paths(np.array([node]))[0]][::-1].tolist()


@settings(derandomize=True, deadline=None)
@given(prompts)
def test_each_node_sees_its_ancestors_alone(prompts):
    tree = TokenTree(0, 300)
    for prompt in prompts:
        tree.extend(prompt)
    nodes = tree.take_fresh()
    assert len(nodes) == len({tuple(prompt[: end + 1]) for prompt in prompts for end in range(len(prompt))})

    queries = np.resize(nodes, -(-len(nodes) // 4) * 4)
    keys, visible = attention_blocks(tree.paths(queries), 4)
    assert set(keys.flat) <= set(nodes)
    for at, node in enumerate(queries):
        seen = sorted(spelling(tree, key) for key in keys[at // 4][visible[at // 4, at % 4]])
        assert seen == [spelling(tree, node)[: end + 1] for end in range(tree.positions[node] + 1)]


@settings(derandomize=True, deadline=None)
@given(prompts)
def test_a_small_tree_reuses_its_slots(prompts):
    tree = TokenTree(stem_room=5, scratch_room=8)
    for prompt in prompts:
        if tree.room < len(prompt):
            tree.make_room()
        stem = tree.extend(prompt[:3])
        tree.keep(stem)
        assert spelling(tree, tree.extend(prompt[3:], stem)) == prompt


def test_stems_outlive_scratch():
    tree = TokenTree(stem_room=4, scratch_room=8)
    tree.keep(tree.extend([1, 2, 3]))
    tree.extend([1, 2, 3, 4, 5])
    tree.take_fresh()
    tree.make_room()
    tree.extend([1, 2, 3, 4, 5])
    assert tree.tokens[tree.take_fresh()].tolist() == [4, 5]
