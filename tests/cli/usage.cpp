#include "report/samples.hpp"

#include <catch2/catch_test_macros.hpp>

namespace linkcheck::test {

TEST_CASE("cli/a typing mistake gets status 2 and one line that names the cure") {
    const Sample sample("two-ways-to-a-library");
    const std::vector<std::pair<std::string, std::string>> mistakes{
        {"--verbos bin/viewer", "the nearest is `--verbose`"},
        {"--format jsno bin/viewer", "the nearest is `json`"},
        {"--json bin/viewer", "`--format json`"},
        {"bin/viewer --format", "--format needs a value"},
        {"--color=sometimes bin/viewer", "auto, always or never"},
        {"--gpu a100 bin/viewer", "sm_86"},
        {"--gpu 8.0 --gpu 9.0 bin/viewer", "once for each"},
        {"--why m find -lm", "what a finished file loads"},
        {"--ignore unsafe-path bin/viewer", "the nearest is `unsafe-rpath`"},
        {"help libary-not-found", "the nearest is `library-not-found`"},
        {"adit lib", "the nearest command is `audit`"},
        {"link gcc main.o -lm", "put `--` before the command"},
        {"link", "needs a command"},
        {"find", "needs a library"},
        {"--symbol cos bin/viewer", "goes with `find`"},
        {"find --symbol ''", "needs a name"},
        {"find --symbol cos -lm", "takes only `-LDIR`"},
        {"-lm", "`linkcheck find -lm`"},
        {"--why bin/viewer", "needs a library and a file"},
        {"why libzlite bin/viewer", "`--why`"},
        {"check bin/viewer", "name just the file"},
        {"bash", "on PATH it is"},
        {"bin/absent", "no such file"},
        {"--sysroot absent bin/viewer", "not a directory"},
        {"bin/viewer >/dev/full", "cannot write"},
    };
    for (const auto& [arguments, cure] : mistakes) {
        const Run run = sample.run("linkcheck " + arguments);
        INFO(arguments << '\n' << run.err);
        CHECK(run.status == 2);
        CHECK(run.out.empty());
        CHECK(run.err.contains(cure));
        CHECK(run.err.find('\n') == run.err.size() - 1);
    }
}

TEST_CASE("cli/text shows three fixes of a finding, and -v the rest") {
    const Sandbox sandbox;
    sandbox.must("object main.o main:solve; library lib/libmkl_solver.so.2 solve");
    const std::string question = "link -- gcc main.o -Llib -lmkl_solver -o app";
    const auto shown = [&](const std::string& options) {
        return std::stoul(sandbox.must("{ linkcheck " + options + question + " || true; } | grep -c help:"));
    };
    const Verdict verdict = sandbox.ask(question);
    REQUIRE(verdict.findings.size() == 1);
    REQUIRE(verdict.findings.front().fixes.size() > 3);
    CHECK(shown("") == 3);
    CHECK(shown("-v ") == verdict.findings.front().fixes.size());
}

TEST_CASE("cli/help goes to standard output, unless nothing was asked") {
    const Sandbox sandbox;
    const std::string help = sandbox.must("linkcheck --help");
    CHECK(help.contains("Usage: linkcheck"));
    CHECK(sandbox.must("linkcheck -h") == help);
    CHECK(sandbox.must("linkcheck audit --help").contains("Usage: linkcheck [OPTIONS] audit"));
    CHECK(sandbox.must("linkcheck help link") == sandbox.must("linkcheck link -h"));
    CHECK(std::ranges::count(help, '\n') <= 23);
    CHECK(sandbox.must("linkcheck repair --help").contains("--plat TAG"));
    CHECK_FALSE(sandbox.must("linkcheck link --help").contains("--plat"));
    const Run bare = sandbox.run("linkcheck");
    CHECK(bare.status == 2);
    CHECK(bare.err == help);
    CHECK(sandbox.must("linkcheck --version") == "linkcheck " LINKCHECK_VERSION "\n");
}

TEST_CASE("cli/the exit status follows the findings in every format") {
    const Sample sample("library-left-behind");
    for (const std::string format : {"text", "json", "ldd", "list", "dot", "sarif", "html"}) {
        INFO(format);
        CHECK(sample.run("linkcheck --format " + format + " bin/viewer").status == 1);
        CHECK(sample.run("linkcheck --format=" + format + " lib/libfont.so.1").status == 0);
    }
    CHECK(sample.run("linkcheck --ignore needs-pic,library-not-found bin/viewer").status == 0);
    CHECK(sample.run(": >libempty.so; linkcheck libempty.so").status == 1);

    const Run partly = sample.run("linkcheck lib/absent.so lib/libfont.so.1");
    CHECK(partly.status == 2);
    CHECK(partly.out.contains("libglyph.so.3"));
}

TEST_CASE("cli/strict makes a warning fail, and quiet prints nothing else") {
    const Sandbox sandbox;
    sandbox.must("program fragile main -Wl,-rpath,.; program sound main");
    CHECK(sandbox.must("linkcheck -q fragile").starts_with("warning[unsafe-rpath]"));
    CHECK(sandbox.run("linkcheck --strict fragile").status == 1);
    CHECK(sandbox.run("linkcheck fragile --strict --ignore unsafe-rpath").status == 0);
    CHECK(sandbox.must("linkcheck --strict --quiet sound").empty());
}

TEST_CASE("cli/options stand before or after the command, and not after the separator") {
    const Sandbox sandbox;
    sandbox.must("object main.o main; program ./-v main; program find main");
    const std::string before = sandbox.must("linkcheck --format json link -- gcc main.o");
    CHECK(before.starts_with('{'));
    CHECK(sandbox.must("linkcheck link --format json -- gcc main.o") == before);
    CHECK(sandbox.must("linkcheck -- -v").starts_with("~/-v\n"));
    CHECK(sandbox.must("linkcheck ./find").starts_with("~/find\n"));
}

TEST_CASE("cli/linkcheck starts under any LD_PRELOAD and LD_LIBRARY_PATH, and among broken libraries") {
    const Sandbox sandbox;
    sandbox.must("mkdir broken; cd broken; touch libc.so.6 libm.so.6 libstdc++.so.6 libLIEF.so; library ../libexit.so "
                 "'void _exit(int); __attribute__((constructor)) void f(void) { _exit(9); }'");
    CHECK(sandbox.run("cd broken; LD_LIBRARY_PATH=$PWD LD_PRELOAD=~/libexit.so linkcheck --version").status == 0);
}

}  // namespace linkcheck::test
