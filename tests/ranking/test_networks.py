"""Networks, and Bayesian networks read as ranks."""

import gzip
import math
import pickle

import pytest

from ocflogic import Network, OcfError

SIGNATURE = {"rain": bool, "wet": bool, "sky": ["clear", "dark"]}
TABLES = {
    "sky": ([], [0, 1]),
    "rain": (["sky"], [[0, 3], [0, 0]]),
    "wet": (["rain"], [[0, 1], [math.inf, 0]]),
}
BIF = """network "two coins" {
}
// a comment with (brackets)
variable toss-1 {
  type discrete [ 3 ] { <5, 5-12, Asy/Patch };
}
variable größe {
  type discrete [ 2 ] { True, False };
  property position = (1, 2) ;
}
probability ( toss-1 ) {
  table 0.989, 0.01, 0.001;
}
probability ( größe | toss-1 ) {
  (Asy/Patch) 1.0, 0.0;
  (<5) 0.5, 0.5;
  (5-12) 0.1001, 0.8999;
}
"""


def load(tmp_path, text=BIF, name="net.bif", **options):
    data = text.encode()
    (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    return Network.load(tmp_path / name, **options)


def test_a_rank_is_the_sum_over_the_variables(engine):
    ranking = Network(SIGNATURE, TABLES).ranking(engine)
    assert ranking.rank({"sky": "clear", "rain": True, "wet": True}) == 3
    assert ranking.rank("rain and not wet") == math.inf
    assert ranking.marginals({"wet": True})["rain"] == {False: 0, True: 0}
    assert ranking.independent("sky", "wet", given="rain")
    assert "the table over rain, wet" in str(ranking.conflict("rain and not wet"))


def test_an_intervention_says_nothing_about_causes(engine):
    network = Network(SIGNATURE, TABLES)
    assert network.ranking(engine).rank("(sky = clear | rain)") == 2
    forced = network.intervene({"rain": True})
    assert forced.ranking(engine).rank("sky = clear") == 0
    assert forced.ranking(engine).rank("not wet") == math.inf
    assert (forced.parents["rain"], network.parents["rain"]) == ((), ("sky",))


def test_a_network_is_rebuilt_from_its_tables():
    network = pickle.loads(pickle.dumps(Network(SIGNATURE, TABLES)))
    assert network.tables["wet"] == (("rain",), [[0, 1], [math.inf, 0]])
    assert Network(network.signature, network.tables).ranking() == network.ranking()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"sky": (["wet"], [[0, 1], [0, 1]])}, "cycle: .*wet -> sky"),
        ({"sky": (["sky"], [[0, 1], [0, 1]])}, "cycle: sky -> sky"),
        (
            {"rain": (["sky"], [[0, 3], [1, 2]])},
            "row for sky = dark in the table of 'rain' has no 0",
        ),
        ({"sky": ([], [math.inf, math.inf])}, "the table of 'sky' has no 0"),
        ({"sky": ([], [0, 1, 2])}, "over sky must have the shape"),
        ({"sky": [0, 1]}, "'sky' needs parents and ranks"),
        ({"skies": ([], [0, 1])}, "undeclared name 'skies'"),
    ],
)
def test_bad_networks(changes, cause):
    with pytest.raises(OcfError, match=cause):
        Network(SIGNATURE, TABLES | changes)


def test_a_missing_table():
    with pytest.raises(OcfError, match="'wet' has no table"):
        Network(SIGNATURE, {name: TABLES[name] for name in ("sky", "rain")})


@pytest.mark.parametrize("name", ["net.bif", "NET.BIF", "net.bif.gz"])
@pytest.mark.parametrize(
    "text", [BIF, "\ufeff" + BIF.replace("\n", "\r\n")], ids=["plain", "Windows"]
)
def test_probabilities_become_ranks(tmp_path, name, text):
    network = load(tmp_path, text, name)
    assert dict(network.signature) == {
        "toss-1": ("<5", "5-12", "Asy/Patch"),
        "größe": ("True", "False"),
    }
    assert network.tables == {
        "toss-1": ((), [0, 2, 3]),
        "größe": (("toss-1",), [[0, 0], [0, 0], [0, math.inf]]),
    }


def test_rows_are_lowered_to_0(tmp_path):
    assert load(tmp_path, epsilon=0.5).tables["größe"][1] == [[0, 0], [3, 0], [0, math.inf]]


@pytest.mark.parametrize("ending", ["xdsl", "net", "bifxml"])
def test_other_formats(tmp_path, ending):
    load(tmp_path)  # imports pyagrum safely
    import pyagrum

    written = pyagrum.fastBN("a{x|y}->b{u|v|w}")
    written.cpt("a").fillWith([0.99, 0.01])
    written.cpt("b").fillWith([0.9, 0.1, 0, 0.001, 0.5, 0.499])
    pyagrum.saveBN(written, str(tmp_path / f"n.{ending}"))
    ranking = Network.load(tmp_path / f"n.{ending}").ranking()
    assert ranking.marginals("a = y")["b"] == {"u": 3, "v": 0, "w": 0}
    assert ranking.rank("b = w") == 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (BIF.replace("0.5, 0.5", "0.5, 0.6"), '\'größe\' given "toss-1" = "<5" sum to 1.1'),
        (BIF.replace("  (<5) 0.5, 0.5;\n", ""), "'größe' given .* sum to 0"),
        (BIF.replace("0.5, 0.5", "0.5, 0.5, 0.1"), "line 16.*damaged"),
        (BIF.replace("(<5)", "(<6)"), "line 16.*damaged"),
        (BIF.replace("1.0, 0.0", "1.0, 1e-50"), "line 15.*so small a probability"),
        (BIF[:-20], "line 17.*damaged"),
        ("", "damaged"),
    ],
)
def test_damaged_networks(tmp_path, text, cause):
    with pytest.raises(OcfError, match=f"net.bif.*{cause}"):
        load(tmp_path, text)


@pytest.mark.parametrize("epsilon", [0, 1, -0.5, 2, math.nan, "0.1", None])
def test_bad_epsilon(tmp_path, epsilon):
    with pytest.raises(OcfError, match="epsilon must lie between 0 and 1"):
        load(tmp_path, epsilon=epsilon)


def test_a_pickle_is_never_read(tmp_path):
    with pytest.raises(OcfError, match="must end in"):
        load(tmp_path, name="net.pkl")


def test_drawings_keep_names_as_text(tmp_path):
    network = Network(
        ["$a^$", "b"], {"$a^$": ([], [0, 1]), "b": (["$a^$"], [[0, 1], [math.inf, 0]])}
    )
    for drawing in (network.picture(), network.ranking().marginals().picture()):
        drawing.save(tmp_path / "drawing.svg")
        assert "$a^$" in (tmp_path / "drawing.svg").read_text()


def test_the_known_ranks_of_asia(collections):
    ranking = Network.load(collections / "models" / "asia.bif.gz").ranking()
    queries = ["asia = yes", "lung = yes", "lung = yes and smoke = no"]
    assert list(map(ranking.rank, queries)) == [2, 1, 2]


@pytest.mark.parametrize("name", ["child", "alarm", "pigs"])
def test_marginals_of_public_networks_agree_with_single_ranks(collections, name):
    ranking = Network.load(collections / "models" / f"{name}.bif.gz", 0.5).ranking()
    *others, seen = ranking.signature
    given = {seen: ranking.signature[seen][-1]}
    marginals = ranking.marginals(given)
    for variable in others[:: len(others) // 6]:
        for value, rank in marginals[variable].items():
            assert rank == ranking.rank(given | {variable: value}) - ranking.rank(given)
