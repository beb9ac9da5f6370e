// Which jobs and formats heed each option. One that is given in vain is named on standard error, and changes no status.
#include "cli/option_scope.hpp"

#include "util/prose.hpp"
#include "util/text.hpp"
#include "util/word_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace linkcheck::cli {
namespace {

constexpr std::string_view every_report = "";  // each job but `help`

struct Scope {
    std::string_view option;
    std::string_view jobs;  // a word list
    std::string_view formats = "*";
};

constexpr auto scopes = std::to_array<Scope>({
    {"--format", every_report},
    {"--sysroot", every_report},
    {"--host", "load audit explain fix"},
    {"--after", "load audit explain fix"},
    {"--gpu", "load audit explain preflight run fix"},
    {"--no-symbols", "load audit explain link preflight fix"},
    {"--why", "load audit wheel explain run", "text json dot html"},
    {"--symbol", "find"},
    {"--bindings", "load explain", "text json html"},
    {"--verify", "audit wheel fix"},
    {"--verbose", every_report, "text json sarif html"},
    {"--quiet", every_report, "text"},
    {"--color", "*", "text"},
    {"--ignore", every_report},
    {"--self-contained", "load audit wheel compat diff explain fix"},
    {"--allow", "load audit wheel compat diff run fix bundle"},
    {"--select", "load audit wheel compat diff fix"},
    {"--target", every_report},  // refused where no binary is read
    {"--baseline", every_report},
    {"--config", every_report},
    {"--strict", every_report},
    {"--apply", every_report},  // refused without `fix`
    {"--wheel-dir", "repair"},
    {"--plat", "repair"},
    {"--only-plat", "repair"},
    {"--zip-level", "repair"},
    {"--output", "bundle"},
    {"--add", "bundle"},
    {"--exclude", "repair bundle"},
});

std::string job_in_words(std::string_view job) {
    if (job == "load") return "a single binary";
    return job == "wheel" ? "a wheel" : fmt::format("`{}`", job);
}

std::string reason_to_be_idle(const Scope& scope, const Invocation& invocation,
                              std::span<const std::string_view> jobs) {
    const auto heeds = [&](std::string_view job) {
        return scope.jobs == every_report ? job != "help" : util::in_word_list(scope.jobs, job);
    };
    if (!jobs.empty() && std::ranges::none_of(jobs, heeds)) {
        std::vector<std::string> names;
        for (const std::string_view job : jobs) util::add_once(names, job_in_words(job));
        return "on " + util::listed(names);
    }
    // No other format has colour, so that wish is met.
    if (scope.option == "--color" && invocation.color != Color::always) return {};
    if (scope.option == "--bindings" && !invocation.options.symbols) return "with --no-symbols";
    for (const std::string& format : report::format_names())
        if (report::format_named(format) == invocation.format && !util::in_word_list(scope.formats, format))
            return "with --format " + format;
    return {};
}

}  // namespace

bool is_meant_for(std::string_view option, std::string_view command) {
    const auto* scope = std::ranges::find(scopes, option, &Scope::option);
    if (scope == scopes.end() || scope->jobs == "*") return false;
    // `fix` takes the options of the command that it wraps.
    if (command == "fix") return option == "--apply";
    return util::in_word_list(scope->jobs, command) ||
           (option == "--target" && util::is_one_of(command, {"audit", "compat", "repair", "bundle"}));
}

std::vector<std::string> idle_options(const Invocation& invocation, std::span<const std::string_view> jobs) {
    std::vector<std::string> sentences;
    for (const Scope& scope : scopes) {
        if (!std::ranges::contains(invocation.given_options, scope.option)) continue;
        if (const std::string reason = reason_to_be_idle(scope, invocation, jobs); !reason.empty())
            sentences.push_back(fmt::format("{} has no effect {}", scope.option, reason));
    }
    return sentences;
}

}  // namespace linkcheck::cli
