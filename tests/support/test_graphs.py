import random

from dubio.support.graphs import connected_components, cycle_through, cycles, reverse, strong_components


def closure(edges):
    reach = {(a, b) for a in edges for b in (a, *edges[a])}
    for middle in edges:
        reach |= {(a, b) for a in edges for b in edges if (a, middle) in reach and (middle, b) in reach}
    return reach


def test_components_cycles_and_parts_match_the_transitive_closure():
    for seed in range(200):
        rng = random.Random(seed)
        edges = {node: rng.sample(range(8), rng.choice((0, 1, 1, 2))) for node in range(8)}
        reach, joined = (
            closure(edges),
            closure({a: [b for b in edges if b in edges[a] or a in edges[b]] for a in edges}),
        )
        place = {node: index for index, component in enumerate(strong_components(edges)) for node in component}
        part = {node: index for index, nodes in enumerate(connected_components(edges)) for node in nodes}
        for a in edges:
            for b in edges:
                assert (place[a] >= place[b]) or (a, b) not in reach
                assert (place[a] == place[b]) == ((a, b) in reach and (b, a) in reach)
                assert (part[a] == part[b]) == ((a, b) in joined)
        found = list(cycles(edges))
        assert all(b in edges[a] for cycle in found for a, b in zip(cycle, cycle[1:] + cycle[:1], strict=True))
        assert len(found) == len({place[a] for a in edges for b in edges[a] if (b, a) in reach})


def test_a_long_chain_needs_no_recursion():
    assert len(list(strong_components({node: [node + 1] for node in range(20_000)}))) == 20_001


def test_reversing_keeps_every_node_and_turns_every_edge():
    assert reverse({"a": ["b", "c"], "b": ["c"], "d": []}) == {"a": [], "b": ["a"], "c": ["a", "b"], "d": []}


def test_the_cycle_through_an_edge_is_a_shortest_one():
    edges = {1: [2], 2: [3, 4], 3: [4], 4: [1]}
    assert cycle_through(edges, 1, 2) == [1, 2, 4]
    assert cycle_through(edges, 2, 3) == [2, 3, 4, 1]
