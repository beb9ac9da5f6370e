"""Compares what `linkcheck link` foretells of its output with what `linkcheck OUTPUT` says after the real link."""

from collections.abc import Iterator
from typing import Any

Json = dict[str, Any]

# With one of these, `link` says that its output will not load.
LOAD_FAILURES = {"library-not-found", "undefined-symbol", "version-not-found"}
# What a linker was told to let pass is met again by the loader, under the loader's name for it.
AT_LOAD_TIME = {"undefined-reference": "undefined-symbol"}


def with_code(report: Json, code: str) -> list[Json]:
    return [finding for finding in report["findings"] if finding["code"] == code]


def not_found(report: Json) -> list[str]:
    return sorted({name for finding in with_code(report, "library-not-found") for name in finding["subjects"]})


def repeats_linker(finding: Json, linker_said: str) -> bool:
    """GNU ld warns of a dependency that it misses, even if the loader will find it."""
    return finding["code"] == "library-not-found" and all(
        f"{name}, needed by" in linker_said for name in finding["subjects"]
    )


def verdict_differences(foretold: Json, loaded: Json, linker_said: str) -> Iterator[str]:
    codes = {AT_LOAD_TIME.get(finding["code"], finding["code"]) for finding in foretold["findings"]}
    errors = [finding for finding in loaded["findings"] if finding["severity"] == "error"]
    for error in errors:
        if error["code"] not in codes:
            yield f"unforeseen {error['code']}: {error['summary']}"
    # One failure may hide the next, and a library's undefined symbols are only a note.
    for finding in foretold["findings"]:
        if repeats_linker(finding, linker_said):
            continue
        if finding["code"] in LOAD_FAILURES and not errors and not with_code(loaded, finding["code"]):
            yield f"needless {finding['code']}: {finding['summary']}"


def file_differences(foretold: Json, loaded: Json) -> Iterator[str]:
    # GNU ld also warns of what it misses itself, behind a library that the loader may never get to.
    of_output = {"findings": [finding for finding in foretold["findings"] if "would link" in finding["summary"]]}
    if not set(not_found(of_output)) <= set(not_found(loaded)) <= set(not_found(foretold)):
        yield f"missing libraries: the link foretold {not_found(foretold)}, the load has {not_found(loaded)}"


def differences(foretold: Json, loaded: Json, linker_said: str) -> list[str]:
    return [*verdict_differences(foretold, loaded, linker_said), *file_differences(foretold, loaded)]
