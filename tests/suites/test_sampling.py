from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from support.sums import number_asked, on, solve, sums
from weaklink.records import Item
from weaklink.suites.sampling import work_order


def grouped(sizes):
    return [
        Item(f"{group}-{n}", "?", source=f"g{group}")
        for group, size in enumerate(sizes)
        for n in range(size)
    ]


@given(st.lists(st.integers(1, 200), min_size=1, max_size=12), st.integers(0, 99))
def test_every_start_is_in_proportion_and_soon_covers_the_groups(sizes, seed):
    items = grouped(sizes)
    order = work_order(items, seed)
    assert sorted(order) == list(range(len(items)))
    assert len({items[at].source for at in order[: 25 * len(sizes)]}) == len(sizes)
    for length in range(1, len(items), 17):
        counts = Counter(items[at].source for at in order[:length])
        for group, size in enumerate(sizes):
            share = size / len(items)
            assert abs(counts[f"g{group}"] - length * share) <= 1 + len(sizes) * share


@given(st.integers(0, 99))
def test_a_cross_item_never_comes_before_its_parts(seed):
    singles = [Item(f"{name}{n}", "?", capability=name) for name in "abc" for n in range(9)]
    crosses = [
        Item(f"{one}{two}{n}", "?", capability=f"{one} & {two}", parts=(f"{one}{n}", f"{two}{n}"))
        for one, two in ("ab", "cb")
        for n in range(9)
    ]
    items = crosses + singles
    asked = [items[at] for at in work_order(items, seed)]
    assert len(asked) == len(items)
    for turn, item in enumerate(asked):
        assert set(item.parts) <= {earlier.id for earlier in asked[:turn]}
    assert len({item.capability for item in asked[:5]}) == 5


def test_ten_rows_cover_two_small_groups():
    items = grouped([90, 5, 5])
    for seed in range(20):
        assert len({items[at].source for at in work_order(items, seed)[:10]}) == 3


def test_the_seed_chooses_the_sample(cli, serve, write_items):
    def sample(seed, store):
        server = serve(solve)
        cli("run", items, *on(server), "--limit", 10, "--seed", seed, "--store", store)
        return set(map(number_asked, server.calls))

    items = write_items(sums(200))
    assert sample(0, "a") == sample(0, "b") != sample(1, "c")


def test_a_run_can_be_confined_to_capabilities_and_difficulties(cli, serve, write_items):
    rows = [
        {**row, "capability": "ABC"[n % 3], "difficulty": ("Easy", "Hard")[n % 2]}
        for n, row in enumerate(sums(12))
    ]
    server, chosen = (
        serve(solve),
        ("--capability", "a", "--capability", "B", "--difficulty", "easy"),
    )
    cli("run", write_items(rows), *on(server), *chosen)
    assert set(map(number_asked, server.calls)) == {0, 4, 6, 10}
