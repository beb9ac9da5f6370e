"""Compares `linkcheck link` with a real linker on seeded random links.

For each link it compares the verdict, the objects that reach the output and DT_NEEDED, and it applies every fix that
linkcheck calls verified. What `link` foretells of the output is compared with `linkcheck OUTPUT`.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections import Counter
from functools import cache
from pathlib import Path
from typing import Any

from comparisons.judges import Linker
from comparisons.link_output import differences
from comparisons.link_pool import Pool, markers
from comparisons.link_scenario import Scenario
from comparisons.tally import FAILED_FIX, FALSE_ERROR, MISSED_FAILURE, OTHER, Disagreement, Tally

OBJECTS_PER_POOL = 100
SCENARIOS_PER_POOL = 250
CRASH = re.compile(
    r"terminated with signal|internal error|assertion fail|Segmentation fault|PLEASE submit a bug|panicked at"
)
Json = dict[str, Any]


def run(scenario: Scenario, folder: Path, command: list[str]) -> subprocess.CompletedProcess[str]:
    environment = {"PATH": scenario.path, "HOME": str(folder), "LC_ALL": "C", **scenario.environment}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, errors="replace")


def pool_objects_in(report: Json) -> set[str]:
    paths = [item["path"] for item in report["objects"]] + [row["member"] for row in report["tables"]["members"]]
    return {Path(path).name for path in paths if re.fullmatch(r"[mo]\d+\.o", Path(path).name)}


def compare_output(scenario: Scenario, modelled: set[str], report: Json) -> None:
    output = scenario.folder / "out"
    # An LTO member that GNU ld only looks into leaves its marker, and none of its symbols.
    present = markers(output) - scenario.pool.optimised
    if modelled != present and (scenario.linker.heeds_retain() or not scenario.collects_garbage):
        raise Disagreement(OTHER, f"objects: the model has {sorted(modelled)}, the output {sorted(present)}")
    dynamic = run(scenario, scenario.folder, ["readelf", "--dynamic", "out"]).stdout
    real = sorted(set(re.findall(r"\(NEEDED\).*\[(.*)\]", dynamic)))
    needed = sorted(dependency["name"] for dependency in report["objects"][0]["dependencies"])
    if needed != real:
        raise Disagreement(OTHER, f"DT_NEEDED: the model has {needed}, the output {real}")


def apply_fix(scenario: Scenario, fix: Json) -> None:
    command = shlex.join(fix.get("link_command") or scenario.command)
    with tempfile.TemporaryDirectory() as saved:
        if fix.get("shell"):
            shutil.copytree(scenario.folder, saved, symlinks=True, dirs_exist_ok=True)
        real = run(scenario, scenario.folder, ["bash", "-ec", f"{fix.get('shell') or ''}\n{command}"])
        if fix.get("shell"):
            shutil.rmtree(scenario.folder)
            shutil.copytree(saved, scenario.folder, symlinks=True)
    if real.returncode and not CRASH.search(real.stderr):
        raise Disagreement(FAILED_FIX, f"{fix['summary']}\n{command}\n{real.stderr}")


def ask(scenario: Scenario, linkcheck: str, *arguments: str) -> subprocess.CompletedProcess[str]:
    answer = run(scenario, scenario.folder, [linkcheck, "--format", "json", *arguments])
    if answer.returncode not in (0, 1):
        raise Disagreement(FALSE_ERROR, f"linkcheck exits with {answer.returncode}: {answer.stderr}")
    return answer


def compare(scenario: Scenario, linkcheck: str, tally: Counter[str]) -> None:
    answer = ask(scenario, linkcheck, "link", "--", *scenario.command)
    report = json.loads(answer.stdout)
    findings = report["findings"]
    real = run(scenario, scenario.folder, scenario.command)
    tally["fail"] += real.returncode != 0
    if real.returncode and CRASH.search(real.stderr) and not answer.returncode:
        tally["hedged"] += 1
    elif real.returncode and not answer.returncode:
        if not any(finding["confidence"] == "likely" or finding["code"] == "not-checked" for finding in findings):
            raise Disagreement(MISSED_FAILURE, real.stderr)
        tally["hedged"] += 1
    elif answer.returncode and not real.returncode:
        raise Disagreement(FALSE_ERROR, findings[0]["summary"])
    # Optimisation may remove any use, and with it the need for a library.
    objects = pool_objects_in(report)
    if not real.returncode and not objects & scenario.pool.optimised:
        compare_output(scenario, objects, report)
        if scenario.kind != "-r":
            loaded = ask(scenario, linkcheck, "./out")
            tally["outputs that will not load" if loaded.returncode else "outputs that will load"] += 1
            if found := differences(report, json.loads(loaded.stdout), real.stderr):
                raise Disagreement(OTHER, "\n".join(found))
    (scenario.folder / "out").unlink(missing_ok=True)
    for fix in (fix for finding in findings for fix in finding["fixes"] if fix["verified"]):
        apply_fix(scenario, fix)
        tally["fixes"] += 1


@cache
def pool_for(pool_seed: int) -> tuple[Pool, tempfile.TemporaryDirectory[str]]:
    """All judges share it. Its folder is removed when the run ends."""
    folder = tempfile.TemporaryDirectory(prefix="link-pool-")
    return Pool(pool_seed, Path(folder.name), OBJECTS_PER_POOL), folder


def compare_all(linker: Linker, seeds: list[int], linkcheck: str, keep: bool, tally: Tally) -> None:
    programs = Path(tempfile.mkdtemp(prefix=f"linkcheck-{tally.judge}-"))
    linker.install_in(programs)
    is_kept = False
    for seed in seeds:
        # Deep enough that the search for other copies stays out of the other scenarios.
        top = Path(tempfile.mkdtemp(prefix=f"link-{seed}-"))
        folder = top / "a/b/work"
        folder.mkdir(parents=True)
        pool, _ = pool_for(seed // SCENARIOS_PER_POOL)
        scenario = Scenario(seed, pool, folder, linker, f"{programs}:{os.environ['PATH']}")
        tally.counts["cases"] += 1
        try:
            compare(scenario, linkcheck, tally.counts)
        except Disagreement as disagreement:
            variables = [f"{name}={value}" for name, value in scenario.environment.items()]
            command = shlex.join(variables + scenario.command)
            tally.record(seed, f"cd {folder}; PATH={programs}:$PATH {command}", disagreement)
            is_kept |= keep
            if keep:
                continue
        shutil.rmtree(top)
    if not is_kept:
        shutil.rmtree(programs)
