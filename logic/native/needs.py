"""The memory that a job needs, by what it is for, so that a refusal can name the cause."""

import textwrap
from collections import Counter

from limitlaw.runtime.memory import fits, require_memory


class Needs(Counter[tuple[str, object]]):
    """Bytes for each purpose: a template such as "a table of {}", and its subformula."""

    def require(self, job: str) -> None:
        if fits(self.total()):
            return
        (template, subject), _ = self.most_common(1)[0]
        purpose = template.format(textwrap.shorten(str(subject), 200, placeholder=" ..."))
        require_memory(self.total(), job, f"The largest part is {purpose}. Try a smaller n.")
