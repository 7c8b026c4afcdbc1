"""A property that is tried briefly by default, and at length among the slow tests."""

import pytest
from hypothesis import given, settings

from tests.strategies import generators


def tried(few, many):
    """Turns a function of a seeded `random.Random` into a test with that many examples."""

    def as_test(holds):
        @pytest.mark.parametrize("examples", [few, pytest.param(many, marks=pytest.mark.slow)])
        def test(examples):
            settings(max_examples=examples)(given(generators)(holds))()

        return test

    return as_test
