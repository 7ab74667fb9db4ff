"""The checker finds the faults that were put in, and what the literature proves."""

import pytest

from ocflogic import OcfError, Ranking, check_postulates


def failures(operator, **options):
    report = check_postulates(operator, max_rank=2, samples=1, **options)
    return {name for name, verdict in report.items() if verdict.holds is False}


def test_natural_revision_breaks_independence_alone():
    assert failures("natural") == {"independence"}


def flatten(ranking, formula):
    return Ranking.from_ranks(ranking.signature, [(ranking.beliefs(formula), 0), ("true", 1)])


def forget(ranking, formula):
    return Ranking.uniform(ranking.signature).revise(formula)


def by_spelling(ranking, formula):
    return ranking.revise(formula) if len(str(formula)) < 6 else forget(ranking, formula)


def one_best_by_parity(ranking, formula):
    """Picks among the best worlds in a way that no order of worlds explains."""
    best = [world for world, _ in ranking.worlds(ranking.beliefs(formula))]
    return ranking.revise(best[ranking.count(formula) % len(best)])


@pytest.mark.parametrize(
    ("operator", "broken"),
    [
        (lambda ranking, formula: ranking, {"AGM success"}),
        (
            lambda ranking, formula: Ranking.empty(ranking.signature),
            {"AGM consistency", "AGM inclusion"},
        ),
        (forget, {"AGM vacuity", "C1", "C2"}),
        (flatten, {"C1", "C2", "C3"}),
        (lambda ranking, formula: ranking.revise(~formula, 9), {"C4"}),
        (by_spelling, {"AGM extensionality"}),
        (one_best_by_parity, {"AGM superexpansion", "AGM subexpansion"}),
    ],
)
def test_each_postulate_can_fail(operator, broken):
    assert broken <= failures(operator)


def test_revising_by_the_implication_does_not_make_a_conditional_believed():
    def material(ranking, query):
        return ranking.revise(~query.falsified if hasattr(query, "falsified") else query)

    report = check_postulates(material, conditionals=True, max_rank=1, samples=0)
    before, (rule,), after = report["conditional success"].counter_example
    assert material(before, rule) == after
    assert not after.believes(rule)
    assert "ranks up to 1" in report.searched


def test_an_operator_must_return_a_ranking():
    with pytest.raises(OcfError, match="must return a Ranking"):
        check_postulates(lambda ranking, formula: None)
