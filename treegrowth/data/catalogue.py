"""The named data sets: where their files are, and how the public ones arrive."""

import hashlib
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from treegrowth import places
from treegrowth.refusal import Refusal

DOWNLOAD_TIMEOUT_SECONDS = 15


@dataclass(frozen=True)
class DataSet:
    """A data set's name, title and credit, and where its files come from."""

    name: str
    title: str
    about: str
    credit: str
    simulated: bool = False
    owner: str = ""
    """Of an upload: marks its fits, so that they are shared with nobody and can be erased."""
    base_url: str = ""
    subfolders: dict[str, str] = field(default_factory=dict)
    """Where below the base each kind of file is published, by its ending."""
    design: dict[str, Any] = field(default_factory=dict)
    sha256: dict[str, str] = field(default_factory=dict)
    climate: dict[str, Any] = field(default_factory=dict)
    """The fields that differ for its file of weather, which is fetched apart so that the rest works without it."""

    @property
    def folder(self) -> Path:
        """Where its files are kept on this machine."""
        if self.simulated:
            return places.WORKSHOP_DATA / self.name
        return (places.supplied_data() or places.home() / "data") / self.name

    def url(self, file: str) -> str:
        """The address from which one of its files is downloaded."""
        return self.base_url + self.subfolders.get(file.rpartition(".")[2], "") + file

    def _has(self, file: str) -> bool:
        path = self.folder / file
        return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == self.sha256[file]

    def is_intact(self) -> bool:
        """Whether every file is here and matches its published checksum."""
        return all(map(self._has, self.sha256))

    def fetch(self) -> None:
        """Make sure that every file is here and is the published one, downloading it if allowed."""
        for file in self.sha256:
            if self._has(file):
                continue
            path = self.folder / file
            if places.supplied_data():
                fault = "is not the published file" if path.is_file() else "is missing"
                raise Refusal(f"TREEGROWTH_DATA is set, so nothing is downloaded, and {path} {fault}.")
            self._download(file)

    def _download(self, file: str) -> None:
        import pooch

        pooch.get_logger().setLevel("WARNING")
        url = self.url(file)
        downloader = pooch.HTTPDownloader(timeout=DOWNLOAD_TIMEOUT_SECONDS)
        try:
            pooch.retrieve(url, self.sha256[file], fname=file, path=self.folder, downloader=downloader)
        except ValueError as error:
            raise Refusal(f"The download of {file} did not match its checksum, and was discarded.") from error
        except OSError as error:
            raise Refusal(f"Could not download {url} ({type(error).__name__}).") from error


CATALOGUE = {
    name: DataSet(name, **entry)
    for name, entry in tomllib.loads((places.WORKSHOP_DATA / "catalogue.toml").read_text("utf-8")).items()
}
