import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import cli
from grounding.log_sensing import sense_log
from grounding.log_teaching import teach_log
from grounding.model import Model
from grounding.windows import one_window, windowed

CLEAN = """\
time,faces,noise level,adjective
0.5,5,60.5,crowded
1.5,0,31.5,lonely
2.5,6,,crowded
3.5,1,33.25,lonely
4.5,3,45.5,
"""
TEACH = ("teach", "--log", "log.csv", "--pair", "crowded/lonely", "--out", "m.json")


def learned(text, tmp_path, **options):
    (tmp_path / "log[1].csv").write_bytes(text.encode())
    model = Model(["crowded/lonely"])
    teach_log(model, tmp_path / "log[1].csv", **options)
    return model


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";").replace(".", ","),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "Room 12, Monday\n\n" + CLEAN,
        CLEAN.replace("lonely\n", "lonely\n\n,,,\n"),
        CLEAN.replace(",", " , ").replace("crowded", "CROWDED").replace("adjective", "Adjective"),
        CLEAN.replace("6,,", "6,N/A,"),
        CLEAN + "Total,15,170.75,\nExported on Monday\n",
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("\n2.5", "\ntime,faces,noise level,adjective\n2.5"),
        "".join(f'"{n}",' * (n > 0) + f"{line}\n" for n, line in enumerate(CLEAN.splitlines())),
    ],
)
def test_a_log_as_people_save_it_teaches_the_same(text, tmp_path):
    clean = learned(CLEAN, tmp_path)
    assert clean.lessons[0].sensors == ["faces", "noise level"]
    assert clean.lessons[0].readings == [[5, 60.5], [6, None]]
    expected = sense_log(clean, tmp_path / "log[1].csv").phrases
    assert learned(text, tmp_path).lessons == clean.lessons
    assert sense_log(clean, tmp_path / "log[1].csv").phrases == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("31.5", "loud"), "'loud' in column 'noise level', row 2"),
        ("x;adjective\n1,200;crowded\n1,300;lonely\n", "'1,200' in column 'x'"),
        (CLEAN.replace("31.5", "31,5"), "row 2 .* more cells"),
        (CLEAN.replace("noise level", "faces"), "2 columns 'faces'"),
        (CLEAN.replace("adjective", "word"), "no column named 'adjective'.*'word'"),
        (CLEAN.replace("lonely", "alone"), "holds: crowded, alone"),
        ("time,adjective\n1,crowded\n2,lonely\n", "no sensor columns"),
        ("faces,adjective\n", "no rows"),
        ("", "no column|can't be read"),
    ],
)
def test_a_bad_log_names_the_cause_and_saves_nothing(nico, text, message):
    Path("log.csv").write_text(text)
    with pytest.raises(SystemExit, match=message):
        nico(*TEACH)
    assert not Path("m.json").exists()


def test_sense_matches_columns_by_name_and_prints_a_line_a_row(nico):
    Path("log.csv").write_text(CLEAN)
    nico(*TEACH, "--thresholds", "0.4", "--template", '{a}? "{b}" 100%', "--template", "{a}")
    table = pd.DataFrame({"Noise_Level": [62, None, None], "FACES": [7, 0, None]})
    table.to_csv("new.csv", index=False)
    table.to_parquet("new.parquet")
    printed = nico("sense", "m.json", "--log", "new.csv", "--json")
    assert printed == nico("sense", "m.json", "--log", "new.parquet", "--json")
    rows = [json.loads(line)["crowded/lonely"] for line in printed.splitlines()]
    assert [row["phrase"] for row in rows] == ["crowded", "lonely", 'crowded? "lonely" 100%']
    assert rows[0]["beliefs"] == pytest.approx(
        Model.load("m.json").describe({"faces": 7, "noise level": 62})["crowded/lonely"].beliefs
    )
    assert nico("sense", "m.json", "--log", "new.csv").startswith("Crowded.\nLonely.\n")


def test_teaching_again_adds_only_what_is_new(nico):
    Path("log.csv").write_text(CLEAN)
    nico(*TEACH)
    first = Path("m.json").read_text()
    assert "already knew" in nico(*TEACH)
    assert Path("m.json").read_text() == first
    Path("log.csv").write_text("Faces,adjective\n9,crowded\n")
    nico(*TEACH)
    assert Model.load("m.json").fit().examples["crowded/lonely"]["crowded"].count.tolist() == [3, 1]
    Path("log.csv").write_text("faces,adjective\n9,wett\n")
    with pytest.raises(SystemExit, match="wett"):
        nico(*TEACH, "--pair", "wet/dry")
    with pytest.raises(SystemExit, match="not a model"):
        nico(*TEACH, "--out", "log.csv")


def test_bookkeeping_is_no_sensor(tmp_path):
    steps = np.arange(12)
    table = pd.DataFrame(
        {
            "n": steps + 40,
            "when": pd.date_range("2024-01-01", periods=12),
            "received": 1.7e9 + steps / 10,
            "timeStamp_ms": steps * 7,
            "subject_id": steps % 3,
            "note": "fine",
            "time_of_flight": steps % 2,
            "uv_index": steps % 5,
            "door": steps % 2 == 0,
            "battery": steps % 4,
            "adjective": ["crowded", "lonely"] * 6,
        }
    )
    sensors = ["time_of_flight", "uv_index", "door"]
    assert learned(table.to_csv(), tmp_path, ignore=["Battery"]).fit().sensors == sensors
    table.to_parquet(tmp_path / "log.parquet")
    report = teach_log(Model(["crowded/lonely"]), tmp_path / "log.parquet", keep=["n"])
    assert report.sensors == ["n", *sensors, "battery"]


@given(st.lists(st.integers(0, 2), min_size=1, max_size=30), st.integers(2, 6), st.integers(0, 99))
def test_windows_stay_within_recordings(recordings, size, seed):
    rng, recordings = np.random.default_rng(seed), np.array(recordings)
    values = rng.normal(size=(len(recordings), 2)) + 1000 * recordings[:, None]
    values[rng.random(values.shape) < 0.2] = np.nan
    for row, features in enumerate(windowed(values, size, recordings)):
        own = np.flatnonzero(recordings == recordings[row])
        rows = own[: max(size, (own <= row).sum())][-size:]
        np.testing.assert_allclose(features, one_window(values[rows])[0], atol=1e-4)


def test_a_window_over_two_labels_is_no_demonstration(tmp_path):
    (tmp_path / "log.csv").write_text("x,adjective\n" + "9,a\n" * 4 + "0,b\n" * 4)
    report = teach_log(Model(["a/b"], window=3), tmp_path / "log.csv")
    assert (report.demonstrations, report.unlabelled) == ({"a/b": {"a": 4, "b": 2}}, 2)


def test_logs_need_neither_blender_nor_the_simulator(tmp_path):
    (tmp_path / "log.csv").write_text(CLEAN)
    program = f"""
import sys
sys.path.insert(0, {str(Path(cli.__file__).parent)!r})
sys.modules.update(dict.fromkeys(["bpy", "mujoco", "torch"]))
import cli
cli.app({list(TEACH)}, standalone_mode=False)
cli.app(["sense", "m.json", "--log", "log.csv"], standalone_mode=False)
"""
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert "Crowded.\nLonely.\nCrowded.\nLonely.\n" in printed


def accuracy(printed, truth):
    answers = [next(iter(json.loads(line).values()))["beliefs"] for line in printed.splitlines()]
    said = pd.Series([max(beliefs, key=beliefs.get) for beliefs in answers])
    return (said == truth).groupby(truth).mean().mean()


def test_the_occupancy_files_work_as_they_are(nico, reference_data):
    train, test = (reference_data / "occupancy" / f for f in ("datatraining.txt", "datatest2.txt"))
    labels = ("--label", "Occupancy", "--map", "1=occupied,0=empty", "--pair", "occupied/empty")
    report = json.loads(nico("teach", "--log", train, *labels, "--json"))
    assert report["sensors"] == ["Temperature", "Humidity", "Light", "CO2", "HumidityRatio"]
    truth = pd.read_csv(test)["Occupancy"].map({1: "occupied", 0: "empty"}).reset_index(drop=True)
    assert accuracy(nico("sense", "adjectives.json", "--log", test, "--json"), truth) > 0.95


def test_the_motion_file_works_with_windows(nico, reference_data):
    path = reference_data / "basic_motions" / "basic_motions_long.csv"
    table = pd.read_csv(path)
    table[table["split"] == "train"].to_csv("train.csv")
    options = ("--label", "activity", "--pair", "running/walking", "--window", 10, "--json")
    report = json.loads(nico("teach", "--log", "train.csv", *options, "--group", "recording"))
    assert report["sensors"] == [f"dim{n}" for n in range(6)]
    unseen = (table["split"] == "test") & table["activity"].isin(["Running", "Walking"])
    truth = table["activity"].str.lower().where(unseen)
    assert accuracy(nico("sense", "adjectives.json", "--log", path, "--json"), truth) > 0.98
