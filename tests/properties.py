"""A property that is tried briefly by default, and at length among the slow tests."""

import pytest
from hypothesis import given, settings

from tests.strategies import generators


def holds_of(*strategies, few, many):
    """Turns a function of the strategies' values into a test with that many examples."""

    def as_test(holds):
        @pytest.mark.parametrize("examples", [few, pytest.param(many, marks=pytest.mark.slow)])
        def test(examples):
            settings(max_examples=examples)(given(*strategies)(holds))()

        return test

    return as_test


def tried(few, many):
    """The same for a function that makes its own draws."""
    return holds_of(generators, few=few, many=many)
