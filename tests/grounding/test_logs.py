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
from grounding.methods.windows import one_window, windowed
from grounding.model import Model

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
        CLEAN.replace("\n", "\r\n", 2),
        CLEAN.replace("adjective\n", "adjective\ns,people,dB(A),\n"),
        "# rig 2, left\n" + CLEAN.replace("\n2.5", "\n# paused, then on\n2.5"),
        "Room 12, Monday\n" + CLEAN.replace(",", ";").replace(".", ","),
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
        (CLEAN.replace("60.5", "loud"), "'loud' in column 'noise level', row 1"),
        ("x;y;adjective\n2.375;0,5;crowded\n80;1;lonely\n", "'2.375' in column 'x'.*thousands"),
        ("x;adjective\n80;lonely\n2.375;crowded\n", "'2.375' in column 'x', row 2"),
        ("x,adjective\n21,5,crowded\n4,5,lonely\n", "row 1 .* more cells"),
        (CLEAN.replace(",lonely", ',"lonely', 1), "row 2 .* Close its quote"),
        (CLEAN.replace("noise level", "noise").replace(",", "  "), "separated by spaces"),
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


def test_sentinels_are_missing_and_the_model_remembers_them(nico):
    Path("log.csv").write_text(CLEAN.replace("6,,", "6,-99.0,") + "5.5,fault,40.5,\n")
    nico(*TEACH, "--missing", "-99,FAULT")
    assert Model.load("m.json").lessons[0].readings == [[5, 60.5], [6, None]]
    pd.DataFrame({"faces": np.float32([-99, 999.9, 6])}).to_parquet("new.parquet")
    said = nico("sense", "m.json", "--log", "new.parquet", "--missing", "999.9").splitlines()
    assert said == ["Neither crowded nor lonely."] * 2 + ["Crowded."]


@pytest.mark.parametrize("name", ["log.csv", "log.parquet"])
def test_a_folder_adds_no_column_and_stays_out_of_the_model(nico, tmp_path, name):
    (folder := tmp_path / "trial=7" / "gain=2").mkdir(parents=True)
    table = pd.DataFrame({"faces": [5, 0], "adjective": ["crowded", "lonely"]})
    (table.to_csv if name == "log.csv" else table.to_parquet)(folder / name, index=False)
    report = json.loads(nico(*TEACH, "--log", folder / name, "--json"))
    assert (report["sensors"], report["not_sensors"]) == (["faces"], {})
    assert "trial=7" not in Path("m.json").read_text()


def test_a_url_is_refused_without_repeating_it(nico):
    url = "https://ada:secret@127.0.0.1/log.csv?token=secret"
    for command in ([*TEACH, "--log", url], [*TEACH, "--out", url], ["sense", url]):
        with pytest.raises(SystemExit, match="not URLs") as end:
            nico(*command)
        assert "secret" not in str(end.value)


def test_only_double_quotes_quote_wherever_they_first_occur(tmp_path):
    rows = ["5,'til noon,crowded", "0,calm,lonely", "6,the guests',crowded"]
    for more in ([], ["1,calm,lonely"] * 40_000 + ['0,"calm, then\n""loud""",lonely']):
        model = learned("\n".join(["faces,note,adjective", *rows, *more]), tmp_path)
        assert [lesson.rows for lesson in model.lessons] == [2, 1 + len(more)]


@pytest.mark.parametrize("label", [(), ("--label", "crowded"), ("--label", "lonely")])
def test_a_log_without_a_header_is_refused(nico, label):
    Path("log.csv").write_text(CLEAN.partition("\n")[2])
    with pytest.raises(SystemExit, match="Add a header"):
        nico(*TEACH, *label)


def test_headings_may_be_numbers(tmp_path):
    model = learned("410,435,adjective\n9,1,crowded\n1,9,lonely\n", tmp_path)
    assert model.fit().sensors == ["410", "435"]


def test_repeated_headings_are_numbered(nico):
    Path("log.csv").write_text("time,z,time,z,adjective\n1,9,1,4,crowded\n2,0,2,5,lonely\n")
    assert json.loads(nico(*TEACH, "--json"))["sensors"] == ["z#1", "z#2"]
    with pytest.raises(SystemExit, match="'z#1', 'z#2'"):
        nico(*TEACH, "--ignore", "z")
    nico(*TEACH, "--ignore", "z#1", "--out", "second.json")
    assert Model.load("second.json").lessons[0].readings == [[4]]
    assert nico("sense", "second.json", "--log", "log.csv") == "Crowded.\nLonely.\n"


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("lux;adjective\n2.375;crowded\n0.5;lonely\n", [2.375]),
        ("lux;volts;adjective\n2.375;0.25;crowded\n1.125;3;lonely\n", [2.375, 0.25]),
        ("lux,adjective\n2.375,crowded\n1.125,lonely\n", [2.375]),
    ],
)
def test_three_decimals_are_read_where_the_point_is_beyond_doubt(text, readings, tmp_path):
    assert learned(text, tmp_path).lessons[0].readings == [readings]


@given(
    st.lists(st.integers(-(10**6), 10**6), min_size=2, max_size=4, unique=True),
    st.sampled_from(",;\t|"),
    st.lists(st.sampled_from(["", "Hall, east; 'B'", "# adjective", '"a\nb"']), max_size=3),
    st.text("ab ,;|#'\"\\", max_size=6),
    st.data(),
)
def test_any_dialect_gives_the_readings_back(tmp_path_factory, tenths, sep, titles, note, data):
    mark = "." if sep == "," else data.draw(st.sampled_from(".,"))
    quoted = '"' + note.replace('"', '""') + '"'
    rows = [
        [quoted, str(n / 10).replace(".", mark), "lonely" if index else "crowded"]
        for index, n in enumerate(tenths)
    ]
    lines = [*titles, *map(sep.join, [["note", "load", "adjective"], *rows])]
    text = "".join(line + data.draw(st.sampled_from(["\n", "\r\n"])) for line in lines)
    model = learned(text, tmp_path_factory.mktemp("log"), ignore=["note"])
    assert [row for x in model.lessons for row in x.readings] == [[n / 10] for n in tenths]


@pytest.mark.parametrize(
    ("name", "values", "is_sensor"),
    [
        ("paket", [70, 71, 72, 73, 10, 11, 12, 13], False),
        ("paket", [1, 2, 3, 4, 6, 7, 8, 9], False),
        ("zeit", [0, 0.25, 0.5, 0.75, 1, 1.25], False),
        ("T", [0, 0.25, 0.5, 0.75, 1, 1.25], False),
        ("since_boot", [503, 602, 704, 803, 903, 1004], False),
        ("odometer", np.random.default_rng(0).exponential(size=60).cumsum(), False),
        ("empfangen", [1.8e12 + 50, 1.8e12 + 75, 1.8e12, 1.8e12 + 9], False),
        ("imu.header.seq", [8, 9, 2, 3], False),
        ("imu/header/stamp/nsecs", [8e8, 1e8, 4e8, 2e8], False),
        ("t", [0, 0.3, 0.4, 0.9], False),
        ("T (ms)", [0, 3, 4, 9], False),
        ("T", [28, 3, 30.5, 6], True),
        ("T", [3, 6, 28, 30.5], True),
        ("T_min", [3, 6, 28, 30.5], True),
        ("t", [3, 28, 6, 30.5], True),
        ("people", [0, 1, 2, 3], True),
        ("celsius", [3, 4, 6.5, 9, 21, 24, 28, 30.5], True),
        ("hertz", [2.41e9, 2.44e9, 2.46e9, 2.42e9], True),
    ],
)
def test_clocks_and_counters_are_told_from_sensors(name, values, is_sensor, tmp_path):
    table = pd.DataFrame({name: values})
    table["adjective"] = np.where(table.index % 2, "crowded", "lonely")
    table["lux"] = table.index % 2 * 300
    sensors = learned(table.to_csv(index=False), tmp_path).fit().sensors
    assert sensors == [name] * is_sensor + ["lux"]


def test_parquet_columns_of_other_types_are_no_sensors(tmp_path):
    when = pd.date_range("2024-01-01", periods=2, tz="UTC")
    table = pd.DataFrame({"faces": [5, 0], "when": when, "adjective": ["crowded", "lonely"]})
    table = table.assign(scan=[[1, 2], [3]], pose=[{"x": 1}] * 2, raw=b"\xff", on=when.date)
    table.assign(gap=pd.to_timedelta([1, 2], "D")).to_parquet(tmp_path / "log.parquet")
    report = teach_log(Model(["crowded/lonely"]), tmp_path / "log.parquet", ignore=["gap"])
    assert report.sensors == ["faces"]
