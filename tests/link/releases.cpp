// Rules that differ between linkers or their releases, each tried with every linker on PATH.
#include "support/sandbox.hpp"
#include "util/text.hpp"

#include <catch2/catch_test_macros.hpp>

namespace linkcheck::test {
namespace {

// Each of `commands` is gcc's arguments. linkcheck must find an error exactly where the link fails. A linker that
// crashes gives no verdict.
void agree_with_each_linker(std::string_view preparation, std::initializer_list<std::string_view> commands) {
    const Sandbox sandbox;
    sandbox.must(preparation);
    const std::string folders = sandbox.must(R"sh(
        for linker in $(type -ap ld.bfd ld.gold ld.lld ld.mold | xargs realpath -s | sort -u); do
            folder=linker-$(realpath "$linker" | cksum | cut -d' ' -f1)/
            mkdir "$folder" 2>/dev/null && ln -s "$linker" "$folder/ld" && echo "$folder"
        done; true)sh");
    REQUIRE_FALSE(folders.empty());
    for (const std::string_view folder : util::split(folders, "\n"))
        for (const std::string_view arguments : commands) {
            const std::string command = "gcc -B" + std::string(folder) + " -o out " + std::string(arguments);
            const Verdict verdict = sandbox.ask("link -- " + command);
            const Run real = sandbox.run(command);
            if (real.err.contains("terminated with signal")) continue;
            INFO(command << "\n" << sandbox.must(std::string(folder) + "ld --version") << real.err << verdict.json);
            CHECK(verdict.status == (real.status == 0 ? 0 : 1));
        }
}

}  // namespace

TEST_CASE("link/each linker is asked about unusual options and scripts") {
    agree_with_each_linker("object main.o main; echo 'SECTIONS { .text : { *(.text) } stray words }' >bad.ld",
                           {"main.o -Wl,--image-base=0x400000", "main.o -Wl,-f,libaux.so", "main.o -Wl,--icf=all",
                            "main.o -Wl,--no-such-option=x", "main.o -Wl,-z,no-such-keyword",
                            "-r main.o -Wl,--gc-sections", "main.o -Wl,-T,bad.ld"});
}

TEST_CASE("link/a question to the linker writes nothing") {
    const Sandbox sandbox;
    const std::string before = sandbox.must("object main.o main; ls -A");
    for (const std::string linker : {"bfd", "gold", "lld", "mold"})
        sandbox.run("linkcheck link -- gcc -fuse-ld=" + linker +
                    " main.o -Wl,-Map=map,--dependency-file=deps,--reproduce=all.tar,--time-trace,-rpath,/opt");
    CHECK(sandbox.must("ls -A") == before);
}

TEST_CASE("link/objects between --start-lib and --end-lib are taken only if they are needed") {
    agree_with_each_linker(
        "object main.o main:top; object base.o base; object top.o top:base; object spare.o spare:gone",
        {"main.o -Wl,--start-lib base.o top.o spare.o -Wl,--end-lib",
         "-Wl,--start-lib base.o top.o -Wl,--end-lib main.o"});
}

TEST_CASE("link/versions and exports are judged as each linker does") {
    agree_with_each_linker(R"sh(
        object both.o 'void a(void) {} void b(void) {} asm(".symver a, k@V1; .symver b, k@@V1");' -fPIC
        object api.o api -fPIC; object main.o main:run; library librun.so run:hook
        object hook.o hook -fvisibility=hidden
        echo 'V1 {};' >versions; echo '{ global: api; gone; };' >exports)sh",
                           {"-shared both.o -Wl,--version-script=versions",
                            "-shared api.o -Wl,--version-script=exports", "main.o hook.o librun.so"});
}

TEST_CASE("link/a hidden reference is met as each linker does") {
    agree_with_each_linker(R"sh(
        object main.o '__attribute__((visibility("hidden"))) int a(void); int main(void) { return a(); }' -fPIC
        library liba.so a; versioned_library libv.so 'V1 {a;};' a; static_library libs.a a)sh",
                           {"main.o liba.so libs.a", "-shared main.o liba.so", "main.o libv.so libs.a"});
}

TEST_CASE("link/a partial link takes a shared library and a duplicate only with mold") {
    agree_with_each_linker("object main.o main:a; library liba.so a; object a.o a; object again.o a",
                           {"-r main.o liba.so", "-r a.o again.o"});
}

TEST_CASE("link/newer mold does not merely warn of a library's undefined symbol") {
    agree_with_each_linker("object main.o main:a; library liba.so a:gone -nostdlib",
                           {"main.o liba.so -Wl,--warn-unresolved-symbols"});
}

TEST_CASE(
    "link/a hidden symbol that nothing defines may be called, but not read, with gold and some releases of mold") {
    agree_with_each_linker(R"sh(hidden='extern __attribute__((visibility("hidden"))) int'; object main.o main
        object reads.o "$hidden gone; int a(void) { return gone; }" -fPIC
        object calls.o "$hidden gone(void); int a(void) { return gone(); }" -fPIC)sh",
                           {"-shared reads.o", "-shared calls.o", "-shared reads.o -Wl,--warn-unresolved-symbols",
                            "-shared calls.o -Wl,--warn-unresolved-symbols", "main.o reads.o -Wl,-z,undefs",
                            "main.o calls.o -Wl,-z,undefs"});
}

TEST_CASE("link/--unresolved-symbols outranks a later -z defs only with gold and older mold") {
    agree_with_each_linker("object a.o a:gone -fPIC", {"-shared a.o -Wl,--unresolved-symbols=ignore-all,-z,defs"});
}

TEST_CASE("link/a PIE cannot read a variable that stays undefined, with lld or newer mold") {
    agree_with_each_linker("object main.o 'extern int gone; int main(void) { return gone; }'",
                           {"-pie main.o -Wl,--unresolved-symbols=ignore-all"});
}

TEST_CASE("link/only newer GNU ld takes a fat LTO member after it has optimised") {
    agree_with_each_linker("object main.o main:top -flto -ffat-lto-objects; object top.o top:late; "
                           "object late.o late -flto -ffat-lto-objects; gcc-ar rcs liblate.a late.o",
                           {"main.o liblate.a top.o"});
}

TEST_CASE("link/a member that GNU ld takes after optimising misses what the optimiser deleted") {
    agree_with_each_linker("object main.o 'main:top spare' -flto -ffat-lto-objects; object top.o top:late; "
                           "static_library liblate.a late:spare",
                           {"main.o liblate.a top.o"});
}

TEST_CASE("link/GNU ld does not mark the ends of a shared library's constructors") {
    agree_with_each_linker(R"sh(object ends.o 'extern __attribute__((visibility("hidden"))) char __init_array_start[];
        char *first(void) { return __init_array_start; }' -fPIC)sh",
                           {"-shared ends.o"});
}

TEST_CASE("link/an alias of a function has no fixed address") {
    agree_with_each_linker("object user.o 'int alias(void); void *real(void) { return alias; }' -fno-pic",
                           {"-shared user.o -Wl,--defsym=alias=real"});
}

TEST_CASE("link/only mold goes back for a member that a library's definition made needless") {
    agree_with_each_linker(R"sh(library libbase.so base; object base.o base -fPIC; object top.o top:user -fPIC
        object user.o '__attribute__((visibility("hidden"))) int base(void); int user(void) { return base(); }' -fPIC
        ar rcs libuser.a base.o user.o)sh",
                           {"-shared top.o -Wl,--no-as-needed libbase.so libuser.a"});
}

TEST_CASE("link/lld does not miss the wrapper of a weak definition") {
    agree_with_each_linker(R"sh(object main.o main:a; object b.o b:__wrap_a
        object a.o '__attribute__((weak)) int a(void) { return 0; }')sh",
                           {"main.o a.o -Wl,--wrap=a", "main.o a.o b.o -Wl,--wrap=a"});
}

TEST_CASE("link/a library that is named twice is sought twice, but not by newer mold") {
    agree_with_each_linker("object main.o main:a; library liba.so a",
                           {"main.o -L. -la -Wl,-Bstatic -la -Wl,-Bdynamic"});
}

TEST_CASE("link/a cut in a member that is not needed is noticed by newer lld") {
    agree_with_each_linker(
        "object main.o main:a; object a.o a; object b.o b; ar rcs liba.a a.o b.o; truncate -s -300 liba.a",
        {"main.o liba.a"});
}

TEST_CASE("link/a required symbol keeps a library under --as-needed only in newer GNU ld") {
    agree_with_each_linker("object main.o main; library liba.so a; library libb.so b:gone",
                           {"main.o -Wl,--as-needed libb.so -Wl,-u,b"});
}

TEST_CASE("link/--fatal-warnings makes errors of each linker's own warnings") {
    agree_with_each_linker(
        "object main.o main; object risky.o 'char *tmpnam(char *); int main(void) { tmpnam(0); }'",
        {"main.o -Wl,--fatal-warnings", "risky.o -Wl,--fatal-warnings", "-nostartfiles main.o -Wl,--fatal-warnings"});
}

TEST_CASE("link/only lld puts a slash between the sysroot and a directory") {
    agree_with_each_linker("library root/sub/liba.so a -nostdlib; object b.o b:a -fPIC",
                           {"-shared -nostdlib b.o -Wl,--sysroot=root/,-L=sub -la",
                            "-shared -nostdlib b.o -Wl,--sysroot=root,-L=sub -la"});
}

TEST_CASE("link/GNU ld is asked which kind of run path it writes") {
    need_tools({"readelf"});
    const Sandbox sandbox;
    sandbox.must(
        R"sh(library lib/libbase.so base; library lib/libtop.so top:base lib/libbase.so; object main.o main:top)sh");
    for (const std::string tags : {"enable", "disable"}) {
        // The same banner, with either default.
        sandbox.must("mkdir -p own; printf '#!/bin/sh\\nexec ld.bfd --" + tags +
                     "-new-dtags \"$@\"\\n' >own/ld; chmod +x own/ld");
        const std::string command = "gcc -Bown/ main.o lib/libtop.so -Wl,-rpath,$PWD/lib -o app";
        const bool is_foretold = !sandbox.ask("link -- " + command).problems().empty();
        CHECK(is_foretold == (sandbox.run(command + " && ./app").status != 0));
        CHECK(is_foretold == (tags == "enable"));
    }
}

TEST_CASE("link/with a linker newer than any judged, what releases differ in is only likely") {
    need_tools({"ld.lld"});
    const Sandbox sandbox;
    sandbox.must(R"sh(object api.o api -fPIC; object main.o main:gone; echo '{ global: api; gone; };' >exports
        mkdir own; printf '#!/bin/sh\n[ "$1" = --version ] && exec echo LLD 99.0.0\nexec ld.lld "$@"\n' >own/ld
        chmod +x own/ld)sh");
    CHECK(sandbox.ask("link -- gcc -Bown/ -shared api.o -Wl,--version-script=exports").findings.at(0).confidence ==
          "likely");
    CHECK(sandbox.ask("link -- gcc -Bown/ main.o").findings.at(0).confidence == "certain");
}

TEST_CASE("link/what assembly in an LTO object may define is no error") {
    const Sandbox sandbox;
    sandbox.must(R"sh(object main.o 'asm(".globl fast; fast: ret"); int fast(void); int main(void) { fast(); }' -flto
        gcc -flto main.o -o app)sh");
    const Verdict verdict = sandbox.ask("link -- gcc -flto main.o -o app");
    CHECK(verdict.status == 0);
    CHECK(verdict.findings.back().code == "not-checked");
}

}  // namespace linkcheck::test
