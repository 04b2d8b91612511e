"""Random grids and tasks for property tests."""

from hypothesis import strategies as st

from puzzlebox.core.stimuli.arc.task import PRIORS, Pair, Task

grids = st.integers(1, 7).flatmap(
    lambda width: st.lists(st.tuples(*[st.integers(0, 9)] * width), min_size=1, max_size=7).map(
        tuple
    )
)
pairs = st.lists(st.builds(Pair, grids, st.none() | grids), min_size=1, max_size=3).map(tuple)
priors = st.sets(st.sampled_from(PRIORS)).map(lambda some: tuple(p for p in PRIORS if p in some))
tasks = st.builds(
    Task, st.text(min_size=1, max_size=20), pairs, pairs, st.text(max_size=20), priors
)
