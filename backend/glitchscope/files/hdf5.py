"""An HDF5 file can point into other files, which would lead out of the data folders."""

from pathlib import Path

import h5py

from glitchscope.files.errors import UnreadableError, reading
from glitchscope.files.folders import Folders


def check_self_contained(path: Path, folders: Folders) -> None:
    """Where reading is confined to `folders`, refuse an HDF5 file that keeps data elsewhere."""
    with reading(path):
        if folders.roots is None or not h5py.is_hdf5(path):
            return
        with h5py.File(path) as file:

            def leads_out(name: str, link: object) -> str | None:
                if isinstance(link, h5py.HardLink):
                    item = file[name]
                    outside = isinstance(item, h5py.Dataset) and (item.is_virtual or item.external)
                    return name if outside else None
                return name if isinstance(link, h5py.ExternalLink) else None

            if name := file.visititems_links(leads_out):
                raise UnreadableError(
                    path, f"keeps {name} in another file, so only the command line can read it"
                )
