#include "commands/bundle/bundle.hpp"
#include "commands/repair/repair.hpp"
#include "support/sandbox.hpp"
#include "util/text.hpp"

#include <catch2/catch_test_macros.hpp>

#include <mutex>
#include <set>

namespace linkcheck::test {

TEST_CASE("cure/each long stage of a repair and of a bundle tells its progress") {
    const Sandbox sandbox;
    const std::string folder(util::trim(sandbox.must(R"sh(
        . "$FIXTURES/audit/builders.sh"
        library deps/liba.so.1 a; program app main:a deps/liba.so.1 -Wl,-rpath,"$PWD/deps"
        library stage/pkg/libcore.so core:a deps/liba.so.1 -Wl,-rpath,"$PWD/deps"
        pack_wheel pkg "py3-none-linux_$(uname -m)" >/dev/null
        pwd)sh")));
    std::mutex mutex;
    std::set<std::string> stages;
    const commands::Progress progress{[&](std::string_view activity, std::size_t done, std::size_t total) {
        const std::scoped_lock lock(mutex);
        stages.emplace(done <= total ? activity : "beyond its total");
    }};
    const checks::Context context{host::Machine({})};
    const std::string wheel(util::trim(sandbox.must("ls \"$PWD\"/pkg-*.whl")));
    REQUIRE(commands::repair_wheel(context, wheel, {.directory = folder + "/out", .progress = progress}));
    REQUIRE(commands::bundle_programs(context, std::vector{folder + "/app"},
                                      {.directory = folder + "/dist", .progress = progress}));
    CHECK(stages == std::set<std::string>{"copying files", "packing (MiB)", "reading (MiB)", "rewriting binaries",
                                          "unpacking (MiB)", "unpacking binaries"});
}

}  // namespace linkcheck::test
