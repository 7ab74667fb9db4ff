"""The one table of statements. Running them, `help`, completion and the manual all come from it.

To add a statement, give it a rule in `grammar/script.lark`, a function in `commands/`, and a row
here. The function gets the session, then the rule's parts, and the rule's options by name.
"""

from collections.abc import Callable, Mapping
from enum import Enum, auto
from typing import Any, NamedTuple

from ocflogic.ranking import Ranking
from ocflogic.script.commands import bases, changes, queries, starts
from ocflogic.script.session import Session


class Result(Enum):
    """What becomes of the value that a statement's function returns."""

    NOTHING = auto()
    RANKING = auto()  # it is the next step of the current ranking
    ANSWER = auto()


class Command(NamedTuple):
    """A statement: how it is written, what it is for, and the function that does it.

    With `for`, the function is called for each instance; but if it takes them `together`, it is
    called once, with the list of all the instances.
    """

    usage: str
    summary: str
    run: Callable[..., Any] | None  # none if the reader does all there is to do
    result: Result
    together: bool = False


def _declaration(usage: str, summary: str) -> Command:
    return Command(usage, summary, None, Result.NOTHING, together=True)


def _action(usage: str, summary: str, run: Callable[..., None], together: bool = False) -> Command:
    return Command(usage, summary, run, Result.NOTHING, together)


def _change(
    usage: str, summary: str, run: Callable[..., Ranking], together: bool = False
) -> Command:
    return Command(usage, summary, run, Result.RANKING, together)


def _query(usage: str, summary: str, run: Callable[..., Any], together: bool = False) -> Command:
    return Command(usage, summary, run, Result.ANSWER, together)


def _changing(method: Callable[..., Ranking]) -> Callable[..., Ranking]:
    return lambda session, *arguments, **options: method(session.ranking, *arguments, **options)


def _asking(method: Callable[..., Any]) -> Callable[..., Any]:
    return lambda session, *arguments, **options: method(session.asked, *arguments, **options)


_VIEW = "[F] [over a, b] [limit N]"
_ASK = "Q [system S] [mode M] [models M]"
_marginalise = _changing(Ranking.marginalise)

# F is a formula, Q a formula or conditional, and OTHER a remembered name or `file "path"`.
# fmt: off
SECTIONS: Mapping[str, tuple[Command, ...]] = {
    "Declarations": (
        _declaration("sort animal = {tweety, opus}", "names a set of values"),
        _declaration("var a, b(animal) [in SET]", "declares variables, Boolean by default"),
        _declaration("let name = F", "names a formula, a term or a number"),
        _declaration('include "path"', "reads another script in this place"),
        _action("table a, b [given c] = [[0, 1], [inf, 0]]", "declares a table of costs",
                starts.table, together=True),
    ),
    "Starting": (
        _action("start HOW", "replaces the ranking: uniform, empty, { 0: F  1: F }, "
                "weights { 3: F }, tables, network, system S or impacts [1, 2]", starts.start),
        _action('load "path" [epsilon 0.1]', "replaces the ranking and the variables by those of "
                "a saved ranking, a DIMACS file or a Bayesian network", starts.load),
        _action("intervene a = 1, not b", "sets variables of a network from outside",
                starts.intervene, together=True),
        _action("remember NAME", "keeps the ranking under a name", starts.remember),
        _action("recall NAME", "returns to that ranking and its variables", starts.recall),
    ),
    "Changes": (
        _change("revise Q [strength N] [operator NAME]", "comes to believe Q",
                _changing(Ranking.revise)),
        _change("crevise (B | A) [strength N] [plus N] [minus N], ...", "c-revises by all at "
                "once; `crevise rules` takes the belief base", changes.crevise, together=True),
        _change("contract F", "gives up the belief in F", _changing(Ranking.contract)),
        _change("condition F", "learns F for certain", changes.restrict, together=True),
        _change("constrain Q", "makes the worlds that break Q impossible",
                changes.restrict, together=True),
        _change("marginalise a, b", "keeps only these variables", _marginalise),
        _change("marginalize a, b", "the same", _marginalise),
        _change("combine OTHER", "adds another ranking", changes.combine),
        _action("undo [N]", "takes back the last statements that changed or replaced the ranking",
                Session.undo),
    ),
    "Queries": (
        _query("rank Q", "the least rank", _asking(Ranking.rank)),
        _query("maxrank F", "the greatest rank of a known world", _asking(Ranking.max_rank)),
        _query("degree Q", "how firmly Q is believed", _asking(Ranking.degree)),
        _query("believes Q", "whether it is believed at all", _asking(Ranking.believes)),
        _query("count [F]", "the number of known worlds", _asking(Ranking.count)),
        _query("beliefs [F]", "the belief set, given F", _asking(Ranking.beliefs)),
        _query("plausible [F]", "each variable's most plausible values",
               _asking(Ranking.plausible_values)),
        _query('marginals [F] [over a, b] [latex] [picture "path"]',
               "the rank of each value of each variable", queries.marginals),
        _query(f"show {_VIEW}", "the table of ranks", _asking(Ranking.table)),
        _query(f"latex {_VIEW}", "that table for LaTeX", queries.latex),
        _query(f"worlds {_VIEW} [relative]", "the most plausible worlds", queries.worlds),
        _query("layers", "a formula for each rank that occurs", queries.layers),
        _query("offset", "what normalising took off: the cost of a best world", queries.offset),
        _query("independent a, b of c [given d]", "whether variables are independent",
               _asking(Ranking.independent)),
        _query("why believes Q", "the worlds and steps behind an answer; also why rank Q and "
               "why maxrank F", queries.why),
        _query("conflict F", "a minimal set of constraints that rule F out",
               _asking(Ranking.conflict)),
        _query("history", "the steps so far", queries.history),
        _query("diff [OTHER]", "what the last statement changed, or how OTHER differs",
               queries.diff),
        _query("beside OTHER [over a, b] [limit N] [latex]", "two rankings side by side",
               queries.beside),
        _query("crevisions (B | A), ... [limit N]", "the impacts of each minimal c-revision",
               queries.crevisions, together=True),
        _query('network [picture "path"]', "the parents of each variable", queries.network),
        _query("postulates NAME [strength N]", "which postulates an operator satisfies; also "
               "with strength all, and postulates system S", queries.postulates),
    ),
    "Belief bases": (
        _action("rule Q [strength N]", "adds a default rule", bases.rule, together=True),
        _action("fact F", "adds a strict fact", bases.fact, together=True),
        _query("check", "consistency and layers", bases.check),
        _query(f"entails {_ASK}", "whether Q follows", bases.entails),
        _query(f"explain {_ASK}", "the same, with reasons", bases.explain),
        _query("impacts [models sum] [limit N]", "the minimal c-representations", bases.impacts),
        _query("splittings", "the parts that share no variable", bases.splittings),
        _query("tabulate [system S] [limit N] [latex]", "worlds against rules", bases.tabulate),
        _query('order [picture "path"]', "System W's order of the worlds", bases.order),
    ),
    "Files": (
        _action('save "path" [legacy]', "writes the ranking with its history, or as DIMACS if the "
                "name ends in .cnf or .wcnf", queries.save),
        _action('export "path"', "writes the belief base as a .cl or .ocf file", bases.export),
        _action('picture "path" [over a, b] [limit N]', "draws what the last step moved",
                queries.picture),
    ),
}
# fmt: on

COMMANDS = {c.usage.split()[0]: c for commands in SECTIONS.values() for c in commands}
