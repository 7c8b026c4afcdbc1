"""Tests of timeouts, which a loaded machine or a first compilation must not fail."""

import inspect
from contextlib import suppress


def with_enough(least):
    """Passes the test `seconds`: `least` at first, and more if it did not get far enough in them.

    What the test expects to be cut short must take far longer than 25 times `least`.
    """

    def decorate(test):
        def patient(**fixtures):
            for factor in (1, 5):
                with suppress(AssertionError):
                    return test(**fixtures, seconds=least * factor)
            return test(**fixtures, seconds=least * 25)

        wanted = inspect.signature(test).parameters.values()
        patient.__signature__ = inspect.Signature([p for p in wanted if p.name != "seconds"])
        return patient

    return decorate
