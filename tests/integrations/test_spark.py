"""One job on real Spark, with two executor processes on the loopback address. The tests read what it left."""

import base64
import datetime
import importlib.util
import json
import os
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from anonymizer.core.keys import Key

HERE = Path(__file__).parent
KEY = Key(bytes(range(100, 132)))
ROWS, PARTS = 240, 4
SETTINGS = {
    "spark.ui.enabled": "false",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.executor.memory": "512m",
    "spark.scheduler.minRegisteredResourcesRatio": "1",
    "spark.scheduler.maxRegisteredResourcesWaitingTime": "300s",
    "spark.cores.max": "2",
    "spark.task.maxFailures": "2",
    "spark.sql.session.timeZone": "Asia/Tokyo",
    "spark.sql.execution.arrow.maxRecordsPerBatch": "25",
    "spark.sql.files.minPartitionNum": str(PARTS),
    "spark.logConf": "true",
    "spark.eventLog.enabled": "true",
    "spark.eventLog.compress": "false",
    # A job this short is over before the optimizing compiler pays off.
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    "spark.executor.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
}


def visit(row):
    first, last = [("June", "Lindqvist"), ("Tomas", "Okafor"), ("Eleanor", "Voss")][row % 3]
    return {
        "row": row,
        "mrn": f"00482{row % 7:02}",
        "name": f"{first} {last}",
        "seen": datetime.date(2021, 3, 1 + row % 28),
        "signed": datetime.datetime(2021, 4, 1 + row % 28, 23, 30, tzinfo=datetime.UTC),
        "note": None if row % 10 == 9 else f"Ms. {last} called from 312-555-01{row % 5}2 about her bill.",
        "contact": {"emails": [f"{last.lower()}@example.org"] * (row % 3), "ssn": "219-09-9999"},
        "extras": [("phone", "312-555-0177")],
        # Only the first rows show what this column is, so a partition that judged for itself would differ.
        "col9": str(60601 + row) if row < 200 else f"{row}0001",
    }


def write_visits(folder):
    import pyarrow as pa
    import pyarrow.parquet as pq

    rows = [visit(row) for row in range(ROWS)]
    schema = pa.Table.from_pylist([row | {"extras": None} for row in rows]).schema
    schema = schema.set(schema.names.index("extras"), pa.field("extras", pa.map_(pa.string(), pa.string())))
    table = pa.Table.from_pylist(rows, schema)
    pq.write_table(table, folder / "visits.parquet")
    (folder / "parts").mkdir()
    # Spark reads the largest file first, and padding keeps that the order of the rows.
    for n, (start, end) in enumerate([(0, 100), (100, 200), (200, 220), (220, ROWS)]):
        part = table[start:end].replace_schema_metadata({"padding": " " * 5000 * (PARTS - n)})
        pq.write_table(part, folder / "parts" / f"{n}.parquet")


@pytest.fixture(scope="module")
def folder(tmp_path_factory, need):
    pyspark = importlib.util.find_spec("pyspark")
    need(pyspark, 'PySpark: pip install ".[spark]"')
    need(shutil.which("java") or os.environ.get("JAVA_HOME"), "Java 17 or later, on PATH or in JAVA_HOME")
    need(os.name == "posix", "Linux or macOS, for Spark's local-cluster mode")
    folder = tmp_path_factory.mktemp("spark")
    KEY.write(folder / "site.key")
    (folder / "policy.toml").write_text(
        '[fields]\nrow = { action = "keep" }\n"contact.ssn" = { action = "drop" }\n'
    )
    write_visits(folder)
    # Executors log below Spark's home, so it gets one of its own.
    home, logs = folder / "home", folder / "logs"
    home.mkdir()
    logs.mkdir()
    for name in ("bin", "jars", "python"):
        (home / name).symlink_to(Path(pyspark.origin).parent / name)
    (home / "work").symlink_to(logs)
    environment = {name: value for name, value in os.environ.items() if name != "ANONYMIZER_KEY"} | {
        "SPARK_HOME": str(home),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_HOSTNAME": "127.0.0.1",
        "SPARK_LOCAL_DIRS": str(folder / "local"),
        "SPARK_SCALA_VERSION": "2.13",
        "PYSPARK_PYTHON": sys.executable,
    }
    settings = SETTINGS | {"spark.eventLog.dir": logs, "spark.sql.warehouse.dir": folder / "warehouse"}
    command = [home / "bin" / "spark-submit", "--master", "local-cluster[2,1,512]"]
    command += [word for name, value in settings.items() for word in ("--conf", f"{name}={value}")]
    with (logs / "driver").open("wb") as log:
        job = subprocess.run(
            [*command, HERE / "spark_job.py", folder],
            env=environment,
            cwd=HERE.parents[1],
            stdout=log,
            stderr=log,
        )
    assert job.returncode == 0, f"see {logs / 'driver'}"
    return folder


@pytest.fixture(scope="module")
def seen(folder):
    return json.loads((folder / "seen.json").read_text())


def options(folder):
    return [folder / "visits.parquet", "--policy", folder / "policy.toml", "--subject-field", "mrn"]


def test_rows_come_out_as_from_the_command_line(folder, seen, cli):
    import pyarrow.parquet as pq

    keyed = ["--mode", "surrogate", "--key-file", folder / "site.key"]
    assert cli("run", *options(folder), *keyed, "-o", "expected.parquet").status == 0
    expected = pq.read_table("expected.parquet")
    output = pq.read_table(folder / "output").sort_by("row").cast(expected.schema)
    assert seen["partitions"] == PARTS
    assert output.to_pylist() == expected.to_pylist()
    assert not any(value in str(output.to_pylist()) for value in ("Okafor", "0048201", "219-09", "2390001"))


def test_counts_match_the_command_line_through_a_retry_and_a_second_action(folder, seen, cli):
    found = Counter(json.loads(line)["label"] for line in cli("detect", *options(folder)).stdout.splitlines())
    assert (folder / "failed-once").exists()
    assert (seen["before"]["rows"], seen["audit"]["rows"]) == (0, ROWS)
    assert seen["audit"]["counts"] == found
    assert seen["again"] == seen["audit"]


def test_each_worker_of_two_executors_loads_the_model_once(seen):
    assert len({executor for executor, _, _ in seen["workers"]}) == 2
    workers = {worker for _, worker, _ in seen["workers"]}
    models = {mark for _, _, marks in seen["workers"] for mark in marks}
    assert len(models) == len(workers) < 12


def test_no_key_and_no_cell_is_in_a_plan_pickle_configuration_or_log(folder):
    files = [path for path in (folder / "logs").rglob("*") if path.is_file()]
    assert sum(path.name == "stderr" for path in files) >= 2
    written = b"".join(path.read_bytes() for path in files)
    for evidence in (b"MapInArrow", b"key_id", b"SparkListenerEnvironmentUpdate", b"planned failure"):
        assert evidence in written
    for secret in (KEY.secret, KEY.derive("surrogates/1"), KEY.check_part().secret):
        for form in (
            secret,
            secret.hex().encode(),
            base64.b64encode(secret),
            base64.urlsafe_b64encode(secret),
        ):
            assert written.find(form) == -1
    for value in (b"Okafor", b"312-555-01", b"219-09-9999"):
        assert written.find(value) == -1


def test_columns_outside_fields_are_copied_and_named_as_unscanned(seen):
    [[mrn, note]] = seen["chosen"]
    assert (mrn, seen["treatments"]["mrn"]) == ("0048200", "unscanned")
    assert "[PHONE_NUMBER_1]" in note
    assert "bill" not in note


def test_an_empty_frame_keeps_its_columns(seen):
    assert seen["empty"] == [[], True, 0]


def test_the_example_in_the_docs(seen):
    assert "[MEDICAL_RECORD_1]" in seen["example"]
    assert "0048213" not in seen["example"]


@pytest.mark.parametrize(
    ("case", "place", "message"),
    [
        ("no key", "driver", "needs a key"),
        ("vault", "driver", "cannot share a vault"),
        ("field", "driver", "no column remark"),
        ("subject", "driver", "no column patient"),
        ("twins", "driver", "two columns have one name"),
        ("binary", "driver", "image holds binary data"),
        ("stream", "driver", "foreachBatch"),
        ("configuration", "driver", "Spark's configuration"),
        ("other key", "executor", "lacks the driver's key"),
    ],
)
def test_what_cannot_work_is_refused(seen, case, place, message):
    assert seen["errors"][case].startswith(place)
    assert message in seen["errors"][case]
