"""`gaintree.explore`: edits in memory give the trees that `regrow` gives."""

import random
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from random_tables import random_rows
from support import DATA, records

import gaintree
from gaintree.base.tuning import Tuning
from gaintree.model.words import path_words

PENGUINS = DATA / "penguins.csv"
IN_BINS = Tuning(large_table_rows=0, fewest_rows_to_subtract=0)
SETTINGS = {
    "id3": {"method": "id3"},
    "auto": {},
    "auto in bins": {"tuning": IN_BINS},
    "c45": {"method": "c45"},
    "spread": {"method": "id3", "missing": "spread", "min_split": 4, "prune": "mdl"},
    "cart": {"method": "cart", "prune": "ccp", "max_depth": 4, "cv": 2},
    "numbers": {"target": "amount", "ignore": ["y"], "weight": "w"},
    "steered": {"first": ["c0"], "max_leaves": 14, "entity": "who"},
}


def table(seed, options):
    draw, rows = random.Random(seed), random_rows(seed, 150, 3, spread_of_numbers=12)
    for place, row in enumerate(rows):
        extra = {
            "w": draw.choice((0.5, 2.0)),
            "amount": int(row["y"][1]) * 10 + draw.random(),
            "who": place // 3,
        }
        wanted = {name: extra[name] for name in extra if name in options.values()}
        rows[place] = wanted | {"c9": draw.choice("uvw")} | row
    return pa.Table.from_pylist(rows)


def described(tree):
    """Every node, pruned ones too."""
    return [
        (path_words(tree, node, most=None), pytest.approx(tree.n[node]), tree.label(node), tree.is_leaf[node])
        for node in range(len(tree))
    ]


def random_edit(draw, explorer):
    tree = explorer.tree
    node = draw.choice([node for node in tree.walk() if tree.n[node] and tree.depth[node] < 4])
    candidates = explorer.candidates(node)
    if not candidates or draw.random() < 0.3:
        return node, {"leaf": True}
    chosen = draw.choice(candidates)
    return node, {"on": chosen.attribute, "at": chosen.threshold if draw.random() < 0.5 else None}


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("name", SETTINGS)
def test_any_sequence_of_edits_and_undos_gives_the_tree_of_regrow(name, seed):
    options, draw = {"cv": 0} | SETTINGS[name], random.Random(f"{name}{seed}")
    source, tuning = table(seed, options), options.get("tuning", Tuning())
    runs = [gaintree.run(source, **options)]
    with gaintree.explore(source, **options) as explorer:
        for _step in range(5):
            if len(runs) > 1 and draw.random() < 0.25:
                explorer.undo()
                runs.pop()
            else:
                node, edit = random_edit(draw, explorer)
                explorer.prune(node) if "leaf" in edit else explorer.split(node, **edit)
                runs.append(runs[-1].regrow(node, tuning=tuning, **edit))
            assert described(explorer.tree) == described(runs[-1].tree)


def test_saving_gives_the_run_of_regrow_with_its_cross_validation(learn, tmp_path):
    run = learn(PENGUINS, target="species", cv=3, holdout="20%")
    expected = run.regrow(0, on="body_mass_g", at=4500, no_report=True).regrow(1, on="island", no_report=True)
    with gaintree.explore(PENGUINS, target="species", cv=3, holdout="20%") as explorer:
        explorer.split(0, "body_mass_g", at=4500)
        explorer.split(1, "island")
        saved = explorer.save(tmp_path / "saved")
        explorer.undo()
        assert explorer.save(tmp_path / "again", no_report=True).tree.split_attribute(0).name == "body_mass_g"
    for name in ("nodes", "gains", "metrics", "findings", "pruning", "data"):
        assert records(saved, f"from {name} order by all") == records(expected, f"from {name} order by all")
    assert saved.settings["regrown"] == "yes" and (saved.path / "report.html").exists()


def test_a_run_is_explored_with_its_edits(learn, tmp_path):
    regrown = learn(PENGUINS, target="species").regrow(0, on="island", no_report=True)
    for given in (regrown, regrown.path, regrown.path / "run.duckdb"):
        with gaintree.explore(given) as explorer:
            assert described(explorer.tree) == described(regrown.tree)
    with gaintree.explore(regrown) as explorer:
        explorer.prune(1)
        saved = explorer.save(tmp_path / "saved", no_report=True)
    assert records(saved, "from nodes") == records(regrown.regrow(1, leaf=True, no_report=True), "from nodes")


def test_candidates_have_the_gains_of_the_book_and_exist_at_a_leaf():
    with gaintree.explore(DATA / "weather.csv", max_depth=1) as explorer:
        found = explorer.candidates(0)
        assert [each.attribute for each in found] == ["outlook", "humidity", "windy", "temperature"]
        assert [each.gain for each in found] == pytest.approx([0.247, 0.152, 0.048, 0.029], abs=1e-3)
        assert found[0].branches == ("overcast", "rainy", "sunny")
        assert explorer.tree.is_leaf[3]
        assert explorer.candidates(3)[0][::3] == ("humidity", pytest.approx(0.971, abs=1e-3))


def test_an_edit_counts_only_the_rows_of_its_node(monkeypatch):
    from gaintree.count.statements import Statements

    counted, sums_in = [], Statements.sums_in
    with gaintree.explore(PENGUINS, target="species") as explorer:
        monkeypatch.setattr(
            Statements, "sums_in", lambda self, found: counted.append(found) or sums_in(self, found)
        )
        rows = explorer.tree.n[2]
        explorer.split(2, "sex")
    assert max(np.bincount(each["part"].astype(int), each["n"]).max() for each in counted) == rows < 344


def test_other_nodes_keep_their_keys():
    with gaintree.explore(DATA / "watermelon.csv", ignore=["编号"]) as explorer:
        before = {explorer.key(node): path_words(explorer.tree, node) for node in explorer.tree.walk()}
        explorer.prune(2)
        after = {
            key: path_words(explorer.tree, node) for key in before if (node := explorer.node(key)) is not None
        }
    assert after == {key: words for key, words in before.items() if len(key) < 2 or key[0] != 1}


def test_a_key_names_its_node_after_an_edit_has_renumbered_it():
    with gaintree.explore(DATA / "watermelon.csv", ignore=["编号"], lang="en") as explorer:
        key, gone, candidates = explorer.key(7), explorer.key(9), explorer.candidates(7)
        explorer.prune(explorer.key(2))
        assert explorer.node(key) == 4 and explorer.candidates(key) == candidates
        explorer.split(key, "色泽")
        assert explorer.tree.split_attribute(4).name == "色泽"
        with pytest.raises(gaintree.InputError, match="no node"):
            explorer.prune(gone)


def test_resizing_gives_the_tree_of_max_leaves(learn, tmp_path):
    with gaintree.explore(PENGUINS, target="species", method="cart", cv=0) as explorer:
        whole = described(explorer.tree)
        explorer.resize(3)
        expected = learn(PENGUINS, target="species", method="cart", max_leaves=3)
        assert described(explorer.tree) == described(expected.tree)
        assert records(explorer.save(tmp_path / "three", no_report=True), "from nodes") == records(
            expected, "from nodes"
        )
        explorer.resize(None)
        assert described(explorer.tree) == whole


@pytest.mark.parametrize(
    ("edit", "complaint"),
    [
        (lambda explorer: explorer.undo(), "no edit to undo"),
        (lambda explorer: explorer.prune(99), "There is no node 99"),
        (lambda explorer: explorer.split(0, "outlok"), "did you mean 'outlook'"),
        (lambda explorer: explorer.split(3, "outlook"), "No split on 'outlook' separates"),
        (lambda explorer: explorer.resize(0), "--max-leaves is a whole number"),
    ],
)
def test_a_refused_edit_changes_nothing(edit, complaint):
    with gaintree.explore(DATA / "weather.csv") as explorer:
        tree = explorer.tree
        with pytest.raises(gaintree.InputError, match=complaint):
            edit(explorer)
        assert explorer.tree is tree
        explorer.prune(0)
        assert explorer.tree.leaf_count == 1


def test_closing_leaves_no_temporary_files(monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with gaintree.explore(DATA / "weather.csv") as explorer:
        assert list(Path(tmp_path).iterdir())
    assert not list(Path(tmp_path).iterdir())
    with pytest.raises(gaintree.InputError, match="closed"):
        explorer.candidates(0)


def test_an_old_run_says_that_its_tree_may_differ(released):
    with pytest.warns(UserWarning, match="other default rules"):
        gaintree.explore(released / "auto", lang="en").close()


def test_files_are_found_after_the_working_folder_has_changed(monkeypatch, tmp_path):
    for name in ("train.csv", "test.csv"):
        (tmp_path / name).write_bytes((DATA / "weather.csv").read_bytes())
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path)
    with gaintree.explore("train.csv", test="test.csv", no_report=True) as explorer:
        monkeypatch.chdir("elsewhere")
        saved = explorer.save("saved")
    assert (saved.settings["source_path"], saved.settings["test"]) == ("../../train.csv", "test.csv")
    assert (
        saved.regrow(0, leaf=True, no_report=True).sql("from metrics where evaluated_on = 'test'").fetchall()
    )


def test_a_run_of_a_batch_stays_in_it_only_in_its_own_folder(release, tmp_path):
    folder = release(2) / "batch" / "Dream"
    with gaintree.explore(folder, no_report=True) as explorer:
        explorer.prune(0)
        assert explorer.save(tmp_path / "apart").settings["in_batch"] is None
        assert explorer.save(folder).settings["in_batch"] == "yes"


def test_a_renamed_run_file_is_explored(learn, tmp_path):
    with learn(DATA / "weather.csv") as run:
        (tmp_path / "mine.duckdb").write_bytes((run.path / "run.duckdb").read_bytes())
    with gaintree.explore(tmp_path / "mine.duckdb") as explorer:
        assert explorer.tree.leaf_count == 5


def test_a_bad_node_is_an_input_error():
    with gaintree.explore(DATA / "weather.csv", lang="en") as explorer:
        for ask in (explorer.key, explorer.candidates, explorer.prune):
            for node in (99, -1, 1.0, "1"):
                with pytest.raises(gaintree.InputError, match="no node"):
                    ask(node)
        assert explorer.node((-1,)) is None
