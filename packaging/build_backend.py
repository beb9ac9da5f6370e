"""The build backend for pip. It needs no package, so no index is asked: scripts/package does the work."""

import os
import re
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SOURCES = (
    "CMakeLists.txt CMakePresets.json README.md environment.yml pyproject.toml cmake docs packaging scripts src tests"
)


def version() -> str:
    return str(re.findall(r"project\(linkcheck VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0])


def write_metadata(path: Path) -> None:
    summary = "Tells whether a Linux binary will link or load, why not, and what cures it"
    path.write_text(f"Metadata-Version: 2.1\nName: linkcheck\nVersion: {version()}\nSummary: {summary}\n")


def prepare_metadata_for_build_wheel(metadata_directory: str, config_settings: object = None) -> str:
    folder = Path(metadata_directory, f"linkcheck-{version()}.dist-info")
    folder.mkdir()
    write_metadata(folder / "METADATA")
    return folder.name


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    # pip isolates the backend through PYTHONPATH, which would also cut conda off from its own packages.
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    command = ["bash", str(ROOT / "scripts/package"), "--output", wheel_directory, "wheel"]
    made = subprocess.run(command, env=variables, stdout=subprocess.PIPE, text=True)
    if made.returncode:
        sys.exit(made.returncode)
    return Path(made.stdout.strip()).name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    name = f"linkcheck-{version()}"
    with (
        tarfile.open(Path(sdist_directory, f"{name}.tar.gz"), "w:gz") as archive,
        tempfile.TemporaryDirectory() as spare,
    ):
        write_metadata(Path(spare, "PKG-INFO"))
        for path in [Path(spare, "PKG-INFO"), *(ROOT / part for part in SOURCES.split())]:
            archive.add(
                path, f"{name}/{path.name}", filter=lambda member: None if "__pycache__" in member.name else member
            )
    return f"{name}.tar.gz"


if __name__ == "__main__":
    prepare_metadata_for_build_wheel(sys.argv[1])
