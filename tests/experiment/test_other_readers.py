"""Other programs read from a results folder what evosim does."""

import csv
import io

import fastparquet
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from evosim.experiment.batches import write_batch
from evosim.experiment.export import csv_chunks
from evosim.experiment.numbering import Numbering
from tests.experiment.jobs import run_small

pytestmark = pytest.mark.usefixtures("workspace")


def assert_fastparquet_reads_alike(paths):
    for path in paths:
        with path.open("rb") as stream:
            frames = fastparquet.ParquetFile(stream).to_pandas(), pq.read_table(path).to_pandas()
        theirs, ours = (frame.astype(object).where(frame.notna(), None).to_dict("list") for frame in frames)
        assert theirs == ours, path


def test_fastparquet_reads_every_stored_table():
    results = run_small("out")
    paths = list(results.folder.rglob("*.parquet"))
    assert {path.parent.name for path in paths} == {"runs", *results.tables}
    assert_fastparquet_reads_alike(paths)


def test_fastparquet_reads_large_counts_gaps_and_much_text(workspace):
    rows = range(3000)
    hard = {
        "run": rows,
        "large": [row**5 % 2**50 for row in rows],
        "gaps": pa.nulls(len(rows), pa.int64()),
        "text": [f"{row:500}" for row in rows],
    }
    write_batch(workspace, "digest", {"summary": pa.table(hard)}, [], Numbering(1))
    (record,) = workspace.glob("runs/*")
    assert_fastparquet_reads_alike([record])


def test_a_measures_name_is_no_formula_in_the_summary():
    run_small("out", measures={"=1+1": {"column": "species"}}, replicates=1)
    assert pd.read_csv("out/summary.csv").columns[-1] == "'=1+1"


@pytest.mark.parametrize("kind", [pa.string(), pa.large_string(), pa.dictionary(pa.int8(), pa.string())])
def test_no_header_or_cell_is_a_formula(kind):
    table = pa.table({"@name": pa.array(["=1+1", "-0.5", "-a", "plain"], kind)})
    text = b"".join(csv_chunks([table])).decode()
    assert [cell for (cell,) in csv.reader(io.StringIO(text))] == ["'@name", "'=1+1", "-0.5", "'-a", "plain"]
