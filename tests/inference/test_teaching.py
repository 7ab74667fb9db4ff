"""The table of worlds, System W's order, and `why` on a base's ranking."""

import math
from functools import cache

import pytest

from ocflogic import BeliefBase, OcfError, TooLarge
from tests.inference.brute import random_cases

WINGS = BeliefBase(["b", "p", "f", "w"], ["(f | b)", "(b | p)", "(not f | p)", "(w | b)"])


def test_the_table_agrees_with_brute_force():
    for base, _, brute in random_cases(range(30)):

        @cache
        def height(world, brute=brute):
            better = (other for other in brute.possible if brute.beats("w", other, world))
            return max(map(height, better), default=-1) + 1

        rows, rankings = base.table().data()["worlds"], {s: base.ranking(s) for s in ("lex", "c")}
        assert len(rows) == len(brute.worlds)
        for row in rows:
            world = brute.worlds.index(row["world"])
            for mark, good, bad in zip(
                row["marks"], brute.verifying, brute.falsifying, strict=False
            ):
                assert (mark == "verified", mark == "falsified") == (world in good, world in bad)
            expected = dict.fromkeys(["z", "lex", "w", "c"], "inf")
            if world in brute.possible:
                expected = {name: ranking.rank(row["world"]) for name, ranking in rankings.items()}
                expected |= {"z": brute.z_rank(world), "w": height(world)}
            assert row["ranks"] == expected


def test_the_order_is_the_hasse_diagram_of_system_w():
    for base, _, brute in random_cases(range(30)):
        drawn = base.order().data()
        firsts = [brute.worlds.index(node["worlds"][0]) for node in drawn["nodes"]]
        assert sum(len(node["worlds"]) for node in drawn["nodes"]) == len(brute.possible)
        places = range(len(firsts))
        beats = {(i, j) for i in places for j in places if brute.beats("w", firsts[i], firsts[j])}
        covers = {(i, j) for i, j in beats if not any({(i, k), (k, j)} <= beats for k in places)}
        assert set(map(tuple, drawn["edges"])) == covers


def test_the_picture_has_a_line_for_each_edge(tmp_path):
    order = WINGS.order()
    assert len(order.picture().figure.axes[0].lines) == len(order.data()["edges"]) == 9
    order.save(tmp_path / "order.png")
    assert (tmp_path / "order.png").read_bytes().startswith(b"\x89PNG")


def test_tables_keep_names_as_text_and_mark_what_is_not_defined():
    name = "<i>$\\x_\x1b"
    base = BeliefBase([name], [{name: True}], strengths=[2])
    table = base.table()
    assert "<i>" not in table._repr_html_()
    assert r"\textless{}i\textgreater{}\$\textbackslash{}x\_" in table.latex()
    assert all("\x1b" not in text for text in (str(table), table.latex(), table._repr_html_()))
    assert list(table.lines())[3].split("|")[-1].split() == ["2", "n/a", "n/a", "2"]
    assert "n/a: not defined with strengths" in str(table)


def test_limits_of_tables_and_orders():
    assert "... 12 more worlds" in str(WINGS.table(limit=4))
    names = [f"a{i}" for i in range(13)]
    with pytest.raises(TooLarge, match="8192 worlds"):
        BeliefBase(names).table()
    with pytest.raises(TooLarge, match="512 nodes"):
        BeliefBase(names[:9], names[:9]).order()
    with pytest.raises(OcfError, match="no column"):
        WINGS.table("p")


@pytest.mark.parametrize("system", ["z", "lex", "c"])
def test_why_names_the_falsified_rules(system):
    for base, queries, brute in random_cases(range(15)):
        ranking = base.ranking(system)
        for query in queries:
            for witness in ranking.why(query).witnesses:
                if witness.rank < math.inf:
                    named = {int(r.text.split()[2].rstrip(":")) - 1 for r in witness.reasons}
                    assert named == brute.broken(brute.worlds.index(witness.world))


def test_no_line_of_the_picture_passes_behind_another_box():
    """A line that did would show an order between worlds that System W does not compare."""
    for base in (WINGS, *(base for base, _, _ in random_cases(range(6)))):
        figure = base.order().picture().figure
        [axes] = figure.axes
        boxes = [text.get_window_extent() for text in axes.texts[:-1]]
        for line in axes.lines:
            path = line.get_path().transformed(axes.transData)
            assert sum(path.intersects_bbox(box, filled=False) for box in boxes) == 2
