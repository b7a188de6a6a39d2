"""Folders as people really lay them out."""

import h5py
import pytest
from PIL import Image

from glitchscope.cli.intake import start_job
from glitchscope.errors import UserError
from glitchscope.files.errors import UnreadableError
from glitchscope.files.folders import Folders
from glitchscope.parameters.data import RunParameters
from glitchscope_worker.planning.work import check_usable, divide
from glitchscope_worker.readers.inputs import Request, inspect_inputs
from tests.support import START, write_strain


def inspect(*paths, **more):
    request = Request(list(map(str, paths)), **more)
    inputs = inspect_inputs(request)
    check_usable(inputs, request)
    inputs.stretches = [piece.stretch for piece in divide(inputs).pieces]
    return inputs


def test_linked_folders_are_followed_once(tmp_path):
    for name in ("archive", "data"):
        (tmp_path / name).mkdir()
    write_strain(tmp_path / "archive" / "a.h5", 40, [])
    (tmp_path / "data" / "K1").symlink_to(tmp_path / "archive")
    (tmp_path / "archive" / "back").symlink_to(tmp_path / "data")
    assert len(inspect(tmp_path / "data").strain) == 1


def test_detectors_come_from_file_names_or_are_asked_for(tmp_path):
    for name in ("strain_H1.h5", "strain_L1.h5", "a.h5", "b.h5"):
        write_strain(tmp_path / name, 40, [], channel="Strain")
    stretches = inspect(*tmp_path.glob("strain_*")).stretches
    assert [stretch.files[0].ifo for stretch in stretches] == ["H1", "L1"]
    with pytest.raises(UserError, match="may be of different detectors"):
        inspect(tmp_path)


def test_open_data_joins_across_its_channel_names(tmp_path):
    write_strain(tmp_path / "a.h5", 20, [], channel="H1:GWOSC-STRAIN")
    write_strain(tmp_path / "b.h5", 20, [], start=START + 20, channel="H1:GWOSC-4KHZ_R1_STRAIN")
    (stretch,) = inspect(tmp_path).stretches
    assert stretch.end - stretch.start == 40


def test_a_file_that_another_covers_is_reported(tmp_path):
    write_strain(tmp_path / "low.h5", 40, [])
    write_strain(tmp_path / "high.h5", 40, [], rate=2048)
    (skipped,) = inspect(tmp_path).skipped
    assert "low.h5 is not used" in str(skipped)


def test_a_file_that_goes_missing_is_not_recorded_as_a_gap(tmp_path):
    write_strain(tmp_path / "a.h5", 40, [])
    (stretch,) = inspect(tmp_path).stretches
    (tmp_path / "a.h5").unlink()
    with pytest.raises(UnreadableError):
        stretch.read()


def test_unsorted_images_have_no_class_and_a_damaged_one_is_named(tmp_path):
    for duration in ("0.5", "1.0", "2.0", "4.0"):
        path = tmp_path / f"H1_x_spectrogram_{duration}.png"
        Image.effect_noise((800, 600), 50).save(path)
    path.write_bytes(path.read_bytes()[:100_000] + bytes(200_000))
    (image,) = inspect(tmp_path).images
    assert image.label is None
    with pytest.raises(UnreadableError, match=r"4\.0\.png cannot be read"):
        image.read()


def test_a_list_may_name_relative_paths_and_other_lists_but_no_url(tmp_path):
    write_strain(tmp_path / "my strain.h5", 40, [])
    (tmp_path / "inner.lcf").write_text(
        f"K TEST {START} 40 file://localhost{tmp_path}/my%20strain.h5"
    )
    lines = ["inner.lcf 0 0", "outer.ffl 0 0", "my strain.h5", "https://example.invalid/a.gwf"]
    (tmp_path / "outer.ffl").write_text("\r\n".join(lines))
    inputs = inspect(tmp_path / "outer.ffl")
    assert [file.path for file in inputs.strain] == [str(tmp_path / "my strain.h5")]
    assert [error.reason[:8] for error in inputs.skipped] == ["is a URL"]


def test_nothing_outside_the_data_folders_is_read(tmp_path):
    inside, outside = tmp_path / "data", tmp_path / "data-private"
    for folder, start in ((inside, START), (outside, START + 100)):
        folder.mkdir()
        write_strain(folder / "a.h5", 40, [], start=start)
    (inside / "folder").symlink_to(outside)
    (inside / "link.h5").symlink_to(outside / "a.h5")
    (inside / "list.ffl").write_text(f"{outside}/a.h5 0 0 0 0\n../data-private/a.h5 0 0 0 0\n")
    with h5py.File(inside / "linked.h5", "w") as file:
        file["K1:TEST-STRAIN"] = h5py.ExternalLink(outside / "a.h5", "K1:TEST-STRAIN")
    with h5py.File(inside / "stored.h5", "w") as file:
        file.create_dataset("triggers", (1,), [("time", "f8")], external=outside / "a.h5")
    inputs = inspect(inside, folders=Folders.of([inside]))
    assert [file.start for file in inputs.strain] == [START]
    reasons = [error.reason.split()[:2] for error in inputs.skipped]
    assert reasons.count(["is", "outside"]) == 4
    assert [first for first, _ in reasons].count("keeps") == 2
    assert len(inspect(inside).strain) == 2  # the command line follows them


@pytest.mark.parametrize("form", ["gravityspy-png", "gravityspy-sample.h5"])
def test_images_get_their_times_from_the_metadata(lab, data, tmp_path, form):
    path = data / "labelled" / form
    (tmp_path / "metadata.csv").write_text(
        "event_time,ifo,peak_time,peak_time_ns,peak_frequency,snr,gravityspy_id,label\n"
        "1134216192.931,H1,1134216192,931639909,32.2,7.8,uQOcvAIECv,Other\n"
        "1134216999,H1,1134216999,0,32.2,7.8,no-images,Blip\n"
    )
    images = sorted(inspect(path).images, key=lambda image: image.source_id)
    assert len(images) == (2 if path.is_dir() else 96)
    job = start_job(lab.catalog, RunParameters(paths=[str(path), str(tmp_path / "metadata.csv")]))
    lab.step(job), lab.step(job)  # survey and index; training has tests of its own
    found = lab.glitches().sort_values("source_id")
    assert found.source_id.tolist() == [image.source_id for image in images]
    assert found.reference_label.tolist() == [image.label for image in images]
    timed = found.dropna(subset="time")[["source_id", "ifo", "time", "frequency", "snr"]]
    assert timed.to_numpy().tolist() == [["uQOcvAIECv", "H1", 1134216192.931, 32.2, 7.8]]
    assert f"times of 1 of the {len(images)} glitches. Its other 1" in job.result["notes"][-1]
