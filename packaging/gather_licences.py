"""Usage: gather_licences.py TREE ENVIRONMENT...

Copies into TREE/share/licenses/linkcheck the licences of the conda packages whose code the install tree holds, and
lists where the source of each is. The first environment that has a package counts.
"""

import json
import re
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# These leave no file of their own: header libraries, glibc in the static launcher, and what LIEF holds a copy of.
COMPILED_IN = re.compile(r"cli11|nlohmann_json|rapidjson|spdlog|sysroot_linux-.*")
LICENCE_NAME = re.compile(r"(LICEN[CS]E|COPYING|NOTICE|RUNTIME\.LIBRARY\.EXCEPTION).*")
PREFACE = """linkcheck holds code from these conda-forge packages. The folder of each name has its licence.
A package's recipe, at the commit given, names its exact source and holds its patches.

The copies in libexec/linkcheck are changed: they are stripped, their run paths are set, and those that are loaded at
start-up have their own symbols bound in advance. Any of them can be replaced by another build with its soname.
The launcher, bin/linkcheck, is linked statically with glibc; linkcheck's source builds it with any other.
"""


@dataclass
class Package:
    environment: Path
    record: dict[str, Any]

    def licence_files(self) -> list[Path]:
        """A package keeps them in its metadata, which stays in conda's cache, or among its installed files."""
        kept = Path(self.record["extracted_package_dir"], "info/licenses").rglob("*")
        installed = (
            self.environment / name for name in self.record["files"] if LICENCE_NAME.fullmatch(Path(name).name)
        )
        return [path for path in [*kept, *installed] if path.is_file()]

    def origin(self) -> list[str]:
        about = json.loads(Path(self.record["extracted_package_dir"], "info/about.json").read_text())
        recipe = " at ".join(filter(None, map(about.get("extra", {}).get, ("remote_url", "sha"))))
        return [f"{what}: {where}" for what, where in (("home", about.get("home")), ("recipe", recipe)) if where]


def packages_in(environments: list[Path]) -> dict[str, Package]:
    packages: dict[str, Package] = {}
    for environment in environments:
        for path in sorted(environment.glob("conda-meta/*.json")):
            record = json.loads(path.read_text())
            packages.setdefault(record["name"], Package(environment, record))
    return packages


def general_public_licence(packages: dict[str, Package]) -> list[Path]:
    """GCC's runtime libraries bring only their exception to it. The linker's package has the text."""
    linker = next(package for name, package in packages.items() if name.startswith("ld_impl_"))
    return [path for path in linker.licence_files() if path.name == "COPYING3"]


def main(tree: Path, environments: list[Path]) -> None:
    packages = packages_in(environments)
    unclaimed = {path.name for path in tree.glob("libexec/linkcheck/*.so*")}
    folder = tree / "share/licenses/linkcheck"
    index = [PREFACE]
    for name, package in packages.items():
        record = package.record
        libraries = sorted(library for library in unclaimed if f"lib/{library}" in record["files"])
        if not libraries and not COMPILED_IN.fullmatch(name):
            continue
        unclaimed.difference_update(libraries)
        files = package.licence_files()
        if not files:
            sys.exit(f"conda's cache has lost the licence of {name}; delete {package.environment} and run again")
        if "GCC-exception" in record["license"]:
            files += general_public_licence(packages)
        (folder / name).mkdir(parents=True)
        for file in files:
            shutil.copyfile(file, folder / name / file.name)
        index += [f"{name} {record['version']} ({', '.join(libraries) or 'compiled in'})"]
        index += [f"    {line}" for line in (record["license"], *package.origin())]
    if unclaimed:
        sys.exit(f"no package in {environments[0]} owns {', '.join(sorted(unclaimed))}, so the licence is unknown")
    (folder / "INDEX").write_text("\n".join(index) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), [Path(argument) for argument in sys.argv[2:]])
