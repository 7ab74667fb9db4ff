"""System P holds for every system, and rational monotony only for those that use one ranking."""

import pytest

from ocflogic import OcfError, Ranking, Refused
from ocflogic.postulates import check_inference


def failures(system, samples=4):
    report = check_inference(system, samples=samples)
    return {name for name, verdict in report.items() if not verdict.holds}


def test_system_z_is_rational():
    assert failures("z") == set()


def test_system_w_is_only_preferential():
    report = check_inference("w", samples=8)
    assert [name for name in report if not report[name].holds] == ["rational monotony"]
    example = report["rational monotony"].counter_example
    assert [example.base.entails(query, "w") for query, _ in example.answers] == [1, 0, 0]
    assert not any(verdict.proved for verdict in report.values())


def worlds(base, formula):
    return Ranking.uniform(base.signature).count(formula)


def majority(base, query):
    return worlds(base, query.verified) >= worlds(base, query.falsified)


@pytest.mark.parametrize(
    ("system", "broken"),
    [
        (lambda base, query: False, {"reflexivity", "inclusion"}),
        (lambda base, query: len(str(query)) < 20, {"left logical equivalence", "right weakening"}),
        (majority, {"and", "or", "cut", "cautious monotony"}),
    ],
)
def test_each_postulate_can_fail(system, broken):
    assert broken <= failures(system, samples=1)


def test_counter_examples_keep_only_the_rules_that_they_need():
    report = check_inference(lambda base, query: not base.rules, samples=1)
    assert len(report["reflexivity"].counter_example.base.rules) == 1


def test_refusals_are_counted_and_errors_passed_on():
    def wary(base, query):
        if not worlds(base, query.antecedent):
            raise Refused("the antecedent is impossible")
        return base.entails(query, "z")

    verdict = check_inference(wary, samples=1)["reflexivity"]
    assert (verdict.holds, verdict.cases, verdict.refused) == (True, 15, 1)
    with pytest.raises(OcfError, match="zz"):
        check_inference("zz")
    with pytest.raises(OcfError, match="true or false"):
        check_inference(lambda base, query: None)
