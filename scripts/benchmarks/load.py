"""`linkcheck FILE`: on libtorch, on a failure, and on a graph ten times the usual size."""

import shutil
import subprocess
from pathlib import Path

from benchmarks.harness import Bench


def build_graph(folder: Path, count: int) -> Path:
    """A program over `count` libraries, each of which calls 20 functions in each of the next three."""

    def compile_(output: str, source: str, *flags: str) -> None:
        command = ["gcc", "-x", "c", "-", "-o", output, "-L.", "-Wl,-rpath,$ORIGIN", *flags]
        subprocess.run(command, input=source, text=True, cwd=folder, check=True)

    for index in reversed(range(count)):
        callees = [other for other in range(3 * index + 1, 3 * index + 4) if other < count]
        source = ""
        for function in range(20):
            source += "".join(f"int f{other}_{function}(void);" for other in callees)
            calls = "".join(f" + f{other}_{function}()" for other in callees)
            source += f"int f{index}_{function}(void) {{ return 0{calls}; }}\n"
        compile_(f"lib{index}.so", source, "-shared", "-fPIC", *(f"-l{other}" for other in callees))
    compile_("app", "int f0_0(void); int main(void) { return f0_0(); }", "-l0")
    return folder / "app"


def jobs(bench: Bench) -> None:
    library = bench.torch / "lib/libtorch_python.so"
    bench.compare("`libtorch_python.so`, every symbol bound", [library], "`ldd -r`", ["ldd", "-r", library])
    bench.compare("the same", [library], "`ldd`", ["ldd", library])
    if shutil.which("libtree"):
        bench.compare("the same with `--no-symbols`", ["--no-symbols", library], "`libtree`", ["libtree", library])

    old = bench.folder("old")
    subprocess.run(
        ["gcc", "-shared", "-x", "c", "/dev/null", "-o", old / "libc10.so", "-Wl,-soname,libc10.so"], check=True
    )
    bench.compare(
        "every symbol bound, failing on a preloaded empty `libc10.so`, with a verified fix",
        [library],
        "the healthy case",
        ["env", "-u", "LD_PRELOAD", bench.linkcheck, library],
        status=1,
        env={"LD_PRELOAD": str(old / "libc10.so")},
    )

    bench.compare("`/bin/ls`", ["/bin/ls"], "`ldd`", ["ldd", "/bin/ls"])
    usual, large = (build_graph(bench.folder(f"graph-{count}"), count) for count in (100, 1000))
    bench.compare("a graph of 1,000 libraries", [large], "one of 100", [bench.linkcheck, usual])
