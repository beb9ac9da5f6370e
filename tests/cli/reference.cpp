// The command reference, the man page and the completions say what the program's own help says.
#include "report/render.hpp"
#include "support/sandbox.hpp"
#include "util/text.hpp"

#include <catch2/catch_test_macros.hpp>

namespace linkcheck::test {
namespace {

std::string sorted(const Sandbox& sandbox, const std::string& script) {
    return sandbox.must("cd \"$FIXTURES/..\"\n{\n" + script + "\n} | sort -u");
}

std::string options(const Sandbox& sandbox) {
    return sorted(sandbox, "linkcheck help options | grep -oE -- '--[a-z-]+'");
}

std::string commands(const Sandbox& sandbox) {
    return sorted(sandbox, R"(linkcheck --help | sed -n 's/^  \([a-z]\+\) .*/\1/p')");
}

// `offer` is a shell function that prints what the shell offers for the end of a command line.
void check_completion(const std::string& offer) {
    const Sandbox sandbox;
    const auto offers = [&](const std::string& line) {
        return sorted(sandbox, "completions=$PWD/packaging/completions; cd\n" + offer + "\noffer '" + line + "'");
    };
    CHECK(offers("linkcheck --") == options(sandbox));
    CHECK(offers("linkcheck ") == commands(sandbox));
    CHECK(offers("linkcheck audit --format ") ==
          sorted(sandbox, "printf '%s\\n' " + util::join(report::format_names(), " ")));
    CHECK(offers("linkcheck help cmake-") == "cmake-duplicate-target\ncmake-not-found\n");
    CHECK(offers("linkcheck --ignore cmake-") == "cmake-duplicate-target\ncmake-not-found\n");
}

}  // namespace

TEST_CASE("cli/the reference and the man page list every command, option and format") {
    const Sandbox sandbox;
    CHECK(sorted(sandbox, "sed -n '/^## Options/,/^## Formats/p' docs/commands.md | cut -s -d'|' -f2 | "
                          "grep -oE -- '--[a-z][a-z-]*'") == options(sandbox));
    CHECK(sorted(sandbox, R"(sed -n 's/^| `linkcheck \([a-z]\+\).*/\1/p' docs/commands.md)") == commands(sandbox));
    CHECK(
        sandbox.must(R"(sed -n '/^## Formats/,/^## [^F]/s/^| `\([a-z]*\)`.*/\1/p' "$FIXTURES/../docs/commands.md")") ==
        util::join(report::format_names(), "\n") + '\n');

    const std::string headings = R"(headings() { tr -d '\\"' <packaging/linkcheck.1.in |
                                                 sed -n "/^.SH $1/,/^.SH/{/^.TP/{n;p}}"; }
                                   )";
    CHECK(sorted(sandbox, headings + "headings OPTIONS | grep -oE -- '--[a-z-]+'") == options(sandbox));
    CHECK(sorted(sandbox, headings + "headings COMMANDS | cut -d' ' -f2") == commands(sandbox));
    CHECK(
        read_file(source_directory() + "/packaging/linkcheck.1.in").contains(util::join(report::format_names(), ", ")));
}

TEST_CASE("cli/bash completes commands, options and codes") {
    check_completion(R"sh(offer() {
        set +e
        . "$completions/linkcheck.bash"
        read -ra COMP_WORDS <<<"$1"
        [[ $1 != *' ' ]] || COMP_WORDS+=('')
        COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        _linkcheck linkcheck "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        printf '%s\n' "${COMPREPLY[@]}"
    })sh");
}

TEST_CASE("cli/fish completes commands, options and codes") {
    need_tools({"fish"});
    check_completion(R"sh(offer() {
        fish --no-config -c 'source $argv[1]; complete --do-complete $argv[2]' "$completions/linkcheck.fish" "$1" | cut -f1
    })sh");
}

TEST_CASE("cli/zsh completes commands, options and codes") {
    need_tools({"zsh"});
    check_completion(R"sh(offer() {
        timeout 60 zsh -f "$FIXTURES/../tests/cli/offer.zsh" "$completions/linkcheck.zsh" "$1"
    })sh");
}

}  // namespace linkcheck::test
