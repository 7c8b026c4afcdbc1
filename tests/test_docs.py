"""Runs the manual's examples.

In a `console` block, each `$ limitlaw ...` line must succeed, and print each line shown under it.
`...` stands for anything. `pycon` blocks are doctests and `python` blocks are executed. A page's
examples share a folder that starts with a copy of `examples/`. Other blocks are not run.
"""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def squeezed(text):
    return " ".join(text.split())


@pytest.mark.slow
@each_page
def test_examples_run(page, cli, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for kind, block in re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.M | re.S):
        if kind == "python":
            exec(block, names)
        elif kind == "pycon":
            test = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), 0)
            flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
            outcome = doctest.DocTestRunner(optionflags=flags).run(test, clear_globs=False)
            names = test.globs
            assert outcome.failed == 0, block
        elif kind == "console":
            for example in re.split(r"^\$ ", block.replace("\\\n", " "), flags=re.M)[1:]:
                command, *expected = example.splitlines()
                program, *arguments = shlex.split(command)
                outcome = cli(*arguments)
                refused = any(line.startswith("error:") for line in expected)
                assert (program, outcome.status) == ("limitlaw", 2 * refused), outcome
                for line in expected:
                    pattern = ".*".join(map(re.escape, squeezed(line).split("...")))
                    assert re.search(pattern, squeezed(outcome.out + outcome.err)), (line, outcome)


@each_page
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.S)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
