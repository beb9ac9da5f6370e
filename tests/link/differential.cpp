#include "support/sandbox.hpp"
#include "util/shell.hpp"

#include <catch2/catch_test_macros.hpp>

namespace linkcheck::test {
namespace {

// The script fails on any disagreement in so few cases.
std::string compare_with_linkers(const std::string& arguments) {
    need_tools({"python3", "readelf"});
    const std::string script = util::shell_quote(source_directory() + "/scripts/differential");
    return Sandbox().must("python3 -B " + script + " --linkcheck \"$(command -v linkcheck)\" " + arguments);
}

}  // namespace

TEST_CASE("link/random links agree with the four linkers") {
    need_tools({"ld.gold", "ld.lld", "ld.mold"});
    const std::string summary =
        compare_with_linkers("--first 0 --count 20 --judge ld --judge gold --judge lld --judge mold");
    CHECK(summary.contains("outputs that will load"));
    CHECK(summary.contains("outputs that will not load"));
}

TEST_CASE("link/random links agree with the newest linkers") {
    need_tools({"ld.lld", "ld.mold"});
    CHECK(compare_with_linkers("--first 100 --count 10 --judge newest-ld --judge newest-lld --judge newest-mold")
              .contains("newest-mold: 10 cases"));
}

TEST_CASE("link/lld exports what interposes a protected definition only from release 15") {
    need_tools({"ld.lld", "readelf"});
    const Sandbox sandbox;
    sandbox.must(
        R"sh(library libhost.so '__attribute__((visibility("protected"))) int hook(void) { return 0; } int run(void) { return 0; }'
        object hook.o hook:nowhere -ffunction-sections; object main.o main:run)sh");
    const std::string command = "gcc -fuse-ld=lld main.o libhost.so hook.o -Wl,--gc-sections -o app";
    CHECK(sandbox.ask("link -- " + command).status == (sandbox.run(command).status == 0 ? 0 : 1));
}

TEST_CASE("link/--wrap alone keeps a library under --as-needed only in older lld") {
    need_tools({"ld.lld", "readelf"});
    const Sandbox sandbox;
    sandbox.must("library liba.so a; object main.o main:a; object wrap.o __wrap_a");
    for (const std::string pick : {"head", "tail"}) {
        sandbox.must("mkdir -p own; ln -sf \"$(type -ap ld.lld | " + pick + " -n 1)\" own/ld");
        const std::string command = "gcc -Bown/ main.o wrap.o -L. -Wl,--as-needed -la -Wl,--wrap=a -o app";
        const bool is_foretold = !sandbox.ask("link -- " + command).problems().empty();
        CHECK(is_foretold == sandbox.must(command + " && readelf -d app").contains("liba.so"));
    }
}

}  // namespace linkcheck::test
