"""What corpora and runs share: a folder that is filled by a job that can be interrupted."""

import pytest
from pydantic import BaseModel

from dataset.plumbing.errors import NicoError
from dataset.plumbing.jobs import Job, Product


class Settings(BaseModel):
    seed: int


class Start(Settings):
    driver: str = "one"


REPORT = Product(
    noun="report",
    last_file="report.json",
    read_finished=lambda folder: Start.model_validate_json((folder / "report.json").read_bytes()),
    start_model=Start,
)


@pytest.fixture
def job(tmp_path):
    return Job(REPORT, tmp_path / "out", Settings(seed=0))


def test_an_interrupted_job_keeps_its_work_and_a_finished_one_only_its_result(job):
    with pytest.raises(KeyboardInterrupt), job.working():
        job.begin(Start(seed=0))
        job.put("parts/first", b"1")
        raise KeyboardInterrupt
    assert job.begun and not job.already_finished()
    with job.working():
        job.begin(Start(seed=0))
        job.put("report.json", b'{"seed": 0}')
    assert {path.name for path in job.folder.rglob("*")} == {"parts", "first", "report.json"}
    job.scratch.mkdir()
    assert job.already_finished() and not job.scratch.exists()


@pytest.mark.parametrize("finished", [False, True])
def test_other_settings_are_refused(job, finished):
    with job.working():
        job.begin(Start(seed=0))
        if finished:
            job.put("report.json", b'{"seed": 0}')
    other = Job(REPORT, job.folder, Settings(seed=1))
    assert other.clashes() and not job.clashes()
    with pytest.raises(NicoError, match="holds a report made with seed 0, not 1"):
        other.already_finished()


def test_a_job_resumes_only_as_it_began(job):
    with job.working():
        job.begin(Start(seed=0))
    with pytest.raises(NicoError, match="driver one, not two"), job.working():
        job.begin(Start(seed=0, driver="two"))
    assert job.begun


def test_a_job_that_never_begins_leaves_nothing(job):
    with job.working():
        pass
    assert not job.folder.exists()


def test_a_second_job_is_refused_and_disturbs_nothing(job):
    with job.working():
        with pytest.raises(NicoError, match="another process"), job.working():
            pass
        assert job.scratch.is_dir()
