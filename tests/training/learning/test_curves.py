"""Learning curves: what they read, and what their bands cover."""

import json
from types import SimpleNamespace

import numpy as np
import pytest

from redpoint_training import TrainConfig
from redpoint_training.learning.curves import learning_curves

HEADER = "steps,seconds,mean,ci95\n"


def logged(*rows):
    return SimpleNamespace(
        history=[dict(zip(HEADER[:-1].split(","), r, strict=True)) for r in rows]
    )


def folder(path, rows, **settings):
    path.mkdir(exist_ok=True)
    (path / "config.toml").write_text(TrainConfig(**settings).to_toml())
    (path / "strength.csv").write_text(HEADER + "\n".join(",".join(map(str, r)) for r in rows))
    return path


def test_runs_are_averaged_where_all_of_them_reached():
    runs = [logged((0, 0, 0, 0), (10, 1, 1, 0), (40, 4, 4, 0)), logged((5, 1, 5, 0), (30, 6, 0, 0))]
    by_steps, by_time = (learning_curves({"a": runs}, x).curves["a"] for x in ("steps", "seconds"))
    assert [(p.steps, p.mean) for p in by_steps] == [(5, 2.75), (10, 2.5), (30, 1.5)]
    assert [(p.seconds, p.mean) for p in by_time] == [(1, 3), (4, 3)]
    assert by_steps[1].ci95 == pytest.approx(12.706 * 1.5, 1e-4)


@pytest.mark.parametrize(("runs", "spread"), [(2, 0.3), (3, 0.0), (5, 0.1)])
def test_a_band_over_runs_with_their_own_deals_covers_the_truth_95_times_in_100(
    tmp_path, runs, spread
):
    """Each of many points is a trial of its own."""
    means = np.random.default_rng(0).normal(3, np.hypot(spread, 0.1), (runs, 2000))
    folders = [
        folder(tmp_path / f"{seed}", [(n, n, m, 0.196) for n, m in enumerate(row)], seed=seed)
        for seed, row in enumerate(means)
    ]
    points = learning_curves({"a": folders}).curves["a"]
    assert 0.935 < np.mean([abs(point.mean - 3) < point.ci95 for point in points]) < 0.99
    assert min(point.ci95 for point in points) == pytest.approx(0.196 / runs**0.5)


@pytest.mark.parametrize(("runs", "spread"), [(1, 0.0), (2, 0.3), (3, 0.1), (10, 0.02)])
def test_a_band_over_runs_that_share_their_deals_covers_the_luck_of_those_too(runs, spread):
    rng = np.random.default_rng(0)
    means = 3 + rng.normal(0, 0.1, 2000) + rng.normal(0, spread, (runs, 2000))
    logs = [logged(*((n, n, m, 0.196) for n, m in enumerate(row))) for row in means]
    points = learning_curves({"a": logs}).curves["a"]
    assert 0.935 < np.mean([abs(point.mean - 3) < point.ci95 for point in points]) < 0.99


def test_runs_that_differ_only_in_their_seed_can_be_drawn_together(tmp_path):
    """These learned the same play, and one had finished before the other's first score."""
    runs = [
        folder(tmp_path / f"{seed}", [(10, time, 0, 0.1), (20, 2 * time, 0, 0.1)], seed=seed)
        for seed, time in enumerate((1, 5))
    ]
    points = learning_curves({"a": runs}, "seconds").curves["a"]
    assert [(p.steps, p.seconds, p.runs) for p in points] == [(10, 3, 2), (20, 6, 2)]


@pytest.mark.parametrize(("runs", "lines"), [(1, 1), (2, 2), (3, 3), (4, 1)])
def test_fewer_than_four_runs_are_each_drawn(runs, lines):
    logs = [logged((1, 1, seed, 0.1), (2, 2, seed, 0.1)) for seed in range(runs)]
    drawn = learning_curves({"a": logs}).plot().axes[0].lines
    heights = list(range(runs)) if lines == runs else [1.5]
    assert [line.get_ydata()[0] for line in drawn] == heights


@pytest.mark.parametrize(
    "text",
    [
        "Steps;Seconds;Mean;CI95\r\n64.000;2,5;-1,25;0,125\r\n;;;\r\n",
        "sep=;\nsteps;seconds;mean;ci95\n64 000;2.5;−1.25;0.125",
        "My run\n\nmean\tci95\tsteps\tseconds\t\n-1.25\t.125\t6.4E+04\t2.5\t\n",
        ' steps , seconds, "mean", ci95\r"64,000", 2.5 , -1.25, 0.125\r',
        'steps,seconds,mean,ci95\n64000,"2,5","-1,25","0,125"\n',
    ],
)
@pytest.mark.parametrize("codec", ["utf-8", "utf-16"])
def test_a_log_is_read_as_a_spreadsheet_saves_it(tmp_path, text, codec):
    (tmp_path / "log.csv").write_bytes(text.encode(codec))
    curves = learning_curves({"a": tmp_path / "log.csv"})
    assert curves.curves == {"a": [(64000, 2.5, -1.25, 0.125, 1)]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEADER + "1,1,1,1\n2,2,#N/A,1", "line 3, column mean: '#N/A'"),
        (HEADER + "1,1,1", "line 2, column ci95: ''"),
        (HEADER + "1,1,1,5,0,2", "line 2 .* more cells"),
        (HEADER + "2,1,1,1\n1,2,1,1", "line 3: the steps go back"),
        (HEADER + "1,1,1,-1", "line 2, column ci95"),
        ("steps;seconds;mean;ci95\n1.000;1;1;1", "line 2, column steps: '1.000' may be 1 or 1000"),
        ("steps;seconds;mean;ci95\n1;1.5;1,5;0.5", "line 2, column mean"),
        ("steps;secs;mean;ci95\n1;1;1;1", "lacks seconds$"),
        ("steps,seconds,mean,mean,ci95\n1,1,1,2,1", "two columns called mean"),
    ],
)
def test_a_log_that_cannot_be_read_has_its_cell_named(tmp_path, text, cause):
    (tmp_path / "log.csv").write_text(text)
    with pytest.raises(ValueError, match=cause):
        learning_curves({"a": tmp_path / "log.csv"})


def test_stable_baselines_own_log_is_read_among_its_other_rows(tmp_path):
    rows = "train/loss,arena/mean,arena/ci95,arena/steps,arena/seconds\n0.5,,,,\n,-1.5,0.2,64,2.0\n"
    (tmp_path / "progress.csv").write_text(rows.replace("\n", "\r\n"), "utf-8-sig")
    assert learning_curves({"a": tmp_path}).curves == {"a": [(64, 2.0, -1.5, 0.2, 1)]}


def test_curves_print_draw_and_save_with_their_names_as_text(tmp_path):
    name = "_<b>$\\x$\x1b"
    curves = learning_curves({name: folder(tmp_path, [(1000, 1, 2.5, 0.25)])})
    assert "against greedy" in str(curves)
    assert "1,000" in str(curves).splitlines()[-1]
    assert "\x1b" not in str(curves)
    assert "<b>" not in curves._repr_html_()
    assert len(curves.plot().legends[0].get_texts()) == 1
    assert json.loads(json.dumps(curves.to_dict()))["points"][0]["method"] == name


def test_runs_that_were_scored_differently_are_not_compared(tmp_path):
    rows, a, b = [(1, 1, 1, 1)], tmp_path / "a", tmp_path / "b"
    for other in ({"eval_opponent": "counter"}, {"rules": "players=3"}):
        with pytest.raises(ValueError, match="cannot be compared"):
            learning_curves({"a": folder(a, rows), "b": folder(b, rows, **other)})


@pytest.mark.parametrize(
    ("methods", "cause"),
    [
        (["runs/a"], "names with runs"),
        ({"a": []}, "no runs"),
        ({"a": "nowhere"}, "no run"),
        ({"a": [3]}, "a run is a folder"),
        ({"a": logged()}, "no scores"),
        ({"a": logged((1, 1, np.nan, 1))}, "no scores"),
        ({"a": logged((2, 1, 1, 1), (1, 2, 1, 1))}, "go back"),
        ({"a": [logged((1, 1, 1, 1))] * 2}, "the same"),
    ],
)
def test_bad_runs_are_refused_with_the_cause(methods, cause):
    with pytest.raises((TypeError, ValueError, FileNotFoundError), match=cause):
        learning_curves(methods)
