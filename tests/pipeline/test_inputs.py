"""Folders as people really lay them out."""

import pytest
from PIL import Image

from glitchscope.errors import UserError
from glitchscope.files.errors import UnreadableError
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
