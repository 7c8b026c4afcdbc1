import shutil
import subprocess
from pathlib import Path

import pytest

import limitlaw as ll

EXAMPLES = Path(__file__).parents[2] / "examples"
LABELS = ["[1]", "*a_b & 5% {#}", "\\input{x} $^~<|>", "Łódź ą", "αΩ 東京 😀", "tab\there\n"]
ODD = ll.with_columns(ll.points([0, 1, 3, 7, 15, 31], labels=LABELS), {"größe": range(6)})


def test_fractions_and_sentences_are_typeset():
    table = ll.count("exists x. forall y. not E(x,y)", "graph", [2, 4]).to_latex()
    assert all(rule in table for rule in (r"\toprule", r"\midrule", r"\bottomrule"))
    assert r"$\frac{23}{64}$" in table and r"$\exists x.\; \forall y.\; \lnot E(x,y)$" in table
    assert "$- 2 p^{3} + 3 p^{2}$" in ll.count("connected", "graph(p=p)", 3).to_latex()


def test_a_label_is_never_taken_for_mathematics():
    table = ll.query("x = x", ll.points([0, 1], labels=["1/2", "x^2"])).to_latex()
    assert "1/2" in table and r"x\textasciicircum{}2" in table and r"\frac" not in table


def results():
    long = " and ".join(f"(exists x. count(y. E(x,y)) != {k})" for k in range(12))
    yield ll.count(long, "graph(p=p)", 4, given="connected")
    yield ll.count("count(x, y. E(x,y)) / 4", "graph", 3)
    yield ll.count("has_single_outlier", "edge-order", [5, 200])
    yield ll.count("count(x. forall y. meets(x,y))", "barcode", "all")
    yield ll.limit("farthest_mutual", "edge-order", 5, samples=10)
    yield ll.limit("forall x. exists y. E(x,y)", "graph(p=c_1*log(n)/n)")
    yield ll.enumerate("graph", 3, listed=2)
    yield ll.estimate("-1e-9 * count(x, y. E(x,y))", "graph(p=c/n)", 5, 5, parameters={"c": "1/3"})
    yield ll.estimate(lambda graph: 1.0, "graph", 3, 5)
    yield ll.query('nearest(x,y) and größe(x) >= 0 and x != "αΩ 東京 😀"', ODD)
    yield ll.check(
        "exists x'. nearest(x', \"\\\\input{x} $^~<|>\")", ODD, against="gaussian", samples=9
    )
    yield ll.check({"a_b": "n^2", "50%": "mutual_pair"}, ODD, against="gaussian", samples=9)
    yield ll.outliers(ODD, "single", samples=0)
    yield ll.persistence(EXAMPLES / "towns.csv")
    yield ll.distance_between(EXAMPLES / "bars.txt", EXAMPLES / "other_bars.txt")
    yield ll.verify("meets_all", "barcode", [1, 2])
    yield ll.limit("exists x, y. E(x,y)", "graph", [5, 10], samples=50)


@pytest.mark.slow
@pytest.mark.skipif(shutil.which("pdflatex") is None, reason="needs pdflatex")
def test_the_tables_compile(tmp_path):
    tables = "\n\n\\bigskip\\noindent\n".join(result.to_latex() for result in results())
    preamble = r"\documentclass{article}\usepackage{amsmath,booktabs}\begin{document}"
    (tmp_path / "paper.tex").write_text(f"{preamble}\n{tables}\n\\end{{document}}\n", "utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
    assert run.returncode == 0, run.stdout.decode(errors="replace")[-1500:]
