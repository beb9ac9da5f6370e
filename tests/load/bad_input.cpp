#include "support/sandbox.hpp"

#include <catch2/catch_test_macros.hpp>

namespace linkcheck::test {

using Problems = std::vector<std::string>;

TEST_CASE("load/no inspected code runs, and nothing on disk changes") {
    const Sandbox sandbox;
    sandbox.must(R"sh(
        alarm="__attribute__((constructor)) static void ring(void) { creat(\"$PWD/ran\", 0600); }"
        library lib/liba.so "$alarm int a(void) { return 0; }"
        program loader "$alarm int main(void) { return 0; }" -static-pie
        program app "$alarm int a(void); int main(void) { return a(); }" -Llib -la
        program odd main -Wl,--dynamic-linker="$PWD/loader"
        LD_LIBRARY_PATH=lib ./app
        rm ran)sh");
    const std::string listing = "find . -printf '%p %s %T@ %C@ %m\\n' | sort";
    const std::string before = sandbox.must(listing);
    CHECK(sandbox.ask("app").json.contains("\"verified\": true"));
    sandbox.ask("odd");
    sandbox.ask("--host app --after lib/liba.so lib/liba.so",
                "export LD_AUDIT=$PWD/lib/liba.so LD_PRELOAD=$PWD/lib/liba.so");
    CHECK(sandbox.must(listing) == before);
}

TEST_CASE("load/a pipe or a device is refused, or is a finding in a library's place") {
    const Sandbox sandbox;
    sandbox.must("library lib/liba.so a; program app main:a -Llib -la -Wl,-rpath,$PWD/lib; rm lib/*; mkfifo "
                 "lib/liba.so; ln -s loop loop");
    for (const std::string path : {"lib/liba.so", "/dev/zero"}) {
        const Run run = sandbox.run("timeout 20 linkcheck " + path);
        CHECK(run.status == 2);
        CHECK(run.err.contains("not a regular file"));
    }
    CHECK(sandbox.ask("app").problems() == Problems{"error not-loadable"});
    CHECK(sandbox.ask("loop").problems() == Problems{"error broken-symlink"});
}

TEST_CASE("load/a file that shrinks while it is mapped gets one clear line") {
    const Sandbox sandbox;
    // The preload empties the library just after linkcheck has mapped it.
    const Run run = sandbox.run(R"sh(
        library lib/liba.so a
        program app main:a -Llib -la -Wl,-rpath,$PWD/lib
        library shrink.so '#define _GNU_SOURCE
          #include <dlfcn.h>
          #include <stdio.h>
          #include <string.h>
          #include <unistd.h>
          void *mmap(void *at, size_t size, int protection, int flags, int file, long offset) {
            void *mapped = ((void *(*)())dlsym(RTLD_NEXT, "mmap"))(at, size, protection, flags, file, offset);
            char link[32], path[4096] = "";
            sprintf(link, "/proc/self/fd/%d", file);
            if (readlink(link, path, sizeof path - 1) > 0 && strstr(path, "liba.so")) truncate(path, 0);
            return mapped;
          }'
        ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD=$PWD/shrink.so \
          "$(dirname "$(type -P linkcheck)")/lib/linkcheck/linkcheck-main" app)sh");
    CHECK(run.status == 2);
    CHECK(run.err.contains("a file shrank"));
}

TEST_CASE("load/any one damaged byte in the headers gets a verdict") {
    const Sandbox sandbox;
    sandbox.must("versioned_library liba.so 'V1 {a;};' a:getpid -Wl,-z,noseparate-code,-z,norelro -s");
    const std::string whole = read_file(sandbox.path("liba.so"));
    for (std::size_t at = 0; at < whole.size(); at += 3) {
        std::string bytes = whole;
        bytes[at] = static_cast<char>(~bytes[at]);
        sandbox.write("damaged/lib" + std::to_string(at) + ".so", bytes);
    }
    const Run run = sandbox.run("linkcheck damaged/*");
    CHECK(run.status == 1);
    CHECK(run.err.empty());
}

TEST_CASE("load/the report does not depend on the number of threads") {
    const Sandbox sandbox;
    sandbox.must(R"(
        for n in {1..14}; do library lib/lib$n.so "f$n:gone$n"; done
        program app main -Wl,--no-as-needed,--allow-shlib-undefined lib/* -Wl,-rpath,$PWD/lib)");
    const Verdict alone = sandbox.ask("app", "export LINKCHECK_THREADS=1");
    CHECK(alone.findings.size() == 14);
    CHECK(sandbox.ask("app", "export LINKCHECK_THREADS=8").json == alone.json);
}

}  // namespace linkcheck::test
