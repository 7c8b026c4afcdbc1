"""Choosing whether, and from which end, to settle edge orders by their beginnings."""

from dataclasses import replace

import numpy as np

from limitlaw.logic.counting.bounds import can_bound
from limitlaw.logic.counting.job import CensusJob
from limitlaw.runtime.stop import Stop
from limitlaw.structures.enumeration.cases import SPAN
from limitlaw.structures.enumeration.edge_orders import EdgeOrders

#: Fewer cases than this take less time than compiling bounds for them.
_WORTH_SETTLING = 10**6
#: Settling a case costs several evaluations, so it must skip most of the others.
_MOST_VISITED = 0.2
_PILOT_CASES = 500


def settled_if_it_pays(job: CensusJob, stop: Stop) -> CensusJob:
    """The job, or the same census by settling, whichever a pilot finds to visit fewer cases."""
    cases, questions = job.cases, [question for _, question in job.conditions]
    if not isinstance(cases, EdgeOrders) or cases.count < _WORTH_SETTLING:
        return job
    if (
        job.relations
        or job.numbered
        or any(q.predicates or not can_bound(q.body) for q in questions)
    ):
        return job

    def share_visited(candidate: CensusJob) -> float:
        cursor, total = candidate.cursor(stop), 0.0
        for index in np.random.default_rng(0).integers(cases.count, size=_PILOT_CASES).tolist():
            cursor.move(index)
            total += 1 / cursor.report[SPAN]
        return total / _PILOT_CASES

    candidates = [
        replace(job, cases=EdgeOrders(cases.size, longest_first), settling=True)
        for longest_first in (0, 1, 2, cases.size**2)
    ]
    shares = list(map(share_visited, candidates))
    return candidates[np.argmin(shares)] if min(shares) <= _MOST_VISITED else job
