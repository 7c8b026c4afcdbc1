"""`query`: the tuples of the user's own data that satisfy a formula."""

from typing import Any

from limitlaw.api.check_results import Query
from limitlaw.api.inputs import (
    Parameters,
    Predicates,
    Sentence,
    as_tree,
)
from limitlaw.api.on_data import Data, Setting, queried
from limitlaw.files.reading import Reading, with_table_from_columns
from limitlaw.runtime.stop import Stop


def query(
    formula: Sentence,
    data: Data,
    *,
    where: Sentence | None = None,
    predicates: Predicates = (),
    parameters: Parameters = None,
    engine: str = "native",
    explain: bool = False,
    timeout: float | None = None,
    **reading: Any,
) -> Query:
    """The values of a formula's free variables that make it true, as rows of labels."""
    tree, predicates = as_tree(formula), tuple(predicates)
    where = None if where is None else as_tree(where)
    setting = Setting(
        Reading.of(with_table_from_columns(reading)), where, predicates, parameters, engine, explain
    )
    with Stop(timeout) as stop:
        return queried(tree, data, setting, stop)
