// Options that are given in vain, and trouble that is linkcheck's own.
#include "support/sandbox.hpp"
#include "support/skip.hpp"

#include <catch2/catch_test_macros.hpp>

namespace linkcheck::test {

TEST_CASE("cli/an option that has no effect is named, and changes nothing else") {
    const Sandbox sandbox;
    sandbox.must("object main.o main; program bin/app main");
    struct Case {
        std::string option, rest, remark;
    };
    for (const auto& [option, rest, remark] : std::vector<Case>{
             {"--host bin/app", "link -- gcc main.o", "--host has no effect on `link`"},
             {"--verify", "bin/app", "--verify has no effect on a single binary"},
             {"--bindings", "bin", "--bindings has no effect on `audit`"},
             {"--bindings", "--no-symbols --format list bin/app", "--bindings has no effect with --no-symbols"},
             {"-q", "--format json bin/app", "--quiet has no effect with --format json"},
             {"--strict", "help", "--strict has no effect on `help`"},
         }) {
        const Run run = sandbox.run("linkcheck " + option + ' ' + rest);
        INFO(option << ' ' << rest);
        CHECK(run.status == 0);
        CHECK(run.err == "linkcheck: " + remark + '\n');
        CHECK(run.out == sandbox.must("linkcheck " + rest));
    }
    CHECK(sandbox.run("linkcheck --bindings --gpu 8.6 --color=never --format json bin/app bin").err.empty());
}

TEST_CASE("cli/every option has a row that says who heeds it") {
    const Sandbox sandbox;
    CHECK(sandbox.must(R"(for option in $(linkcheck help options | grep -oE -- '--[a-z-]+'); do
                              grep -q "{\"$option\"," "$FIXTURES/../src/cli/option_scope.cpp" || echo "$option"
                          done | sort -u)") == "--help\n--version\n");
}

TEST_CASE("cli/running out of descriptors is not the compiler's fault") {
    const Sandbox sandbox;
    sandbox.must("object main.o main");
    const Run run = sandbox.run("ulimit -n 6; exec linkcheck link -- gcc main.o");
    CHECK(run.status == 2);
    CHECK(run.err.contains("ran out of file descriptors"));
}

TEST_CASE("cli/running out of memory is not the library's fault") {
    const Sandbox sandbox;
    sandbox.must("library liba.so a; program app main:a liba.so -Wl,-rpath,$PWD; truncate -s 64G liba.so");
    if (sandbox.run("ulimit -v 4000000; linkcheck --version").status != 0) skip_without("a build without sanitizers");
    for (const std::string arguments : {"app", "audit ."}) {
        const Run run = sandbox.run("ulimit -v 4000000; exec linkcheck " + arguments);
        CHECK(run.status == 2);
        CHECK(run.out.empty());
        CHECK(run.err.contains("ran out of memory"));
    }
}

TEST_CASE("cli/a deleted working directory is named, and is not the root") {
    const Sandbox sandbox;
    sandbox.must("program app main");
    const std::string lose_it = "mkdir gone; cd gone; rmdir ../gone; exec linkcheck ";
    for (const std::string arguments : {"bin/sh", "audit .", "preflight", "link -- gcc main.o"}) {
        const Run run = sandbox.run(lose_it + arguments);
        CHECK(run.status == 2);
        CHECK(run.err.contains("working directory has been deleted"));
    }
    CHECK(sandbox.run(lose_it + "~/app").status == 0);
}

TEST_CASE("cli/a compiler that hangs is announced, stopped and not asked again") {
    const Sandbox sandbox;
    sandbox.must(R"(object main.o main; mkdir bin
                    printf 'rule link\n  command = g++ main.o $flags -o $out\n' >build.ninja
                    printf 'build %s: link main.o\n  flags = -l%s\n' one m two dl >>build.ninja
                    printf '#!/bin/sh\necho >>~/asked\nexec sleep 20 >&- 2>&-\n' >bin/g++; chmod +x bin/g++)");
    const std::string setting = "export LINKCHECK_TOOL_TIMEOUT=1 LINKCHECK_THREADS=1 PATH=~/bin:$PATH; exec linkcheck ";
    const Run preflight = sandbox.run(setting + "preflight .");
    CHECK(preflight.err.contains("waiting for"));
    CHECK(preflight.out.contains("warning[not-checked]: `~/bin/g++` did not answer"));
    CHECK(sandbox.must("cat asked") == "\n");
    const Run link = sandbox.run(setting + "link -- g++ main.o");
    CHECK(link.status == 2);
    CHECK(link.err.contains("does not answer"));
}

TEST_CASE("cli/a compiler that is killed or cannot start rejects nothing") {
    const Sandbox sandbox;
    sandbox.must(R"(object main.o main; mkdir killed broken
                    printf '#!/bin/sh\nkill -KILL $$\n' >killed/gcc; printf '#!/absent\n' >broken/gcc; chmod +x */gcc)");
    CHECK(sandbox.run("linkcheck link -- killed/gcc main.o").err.contains("does not run: it was killed by signal 9"));
    CHECK(sandbox.run("linkcheck link -- broken/gcc main.o").err.contains("does not run: it cannot be started"));
}

}  // namespace linkcheck::test
