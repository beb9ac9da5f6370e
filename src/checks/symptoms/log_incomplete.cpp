#include "checks/symptoms/clues.hpp"
#include "elf/format.hpp"
#include "util/shell.hpp"
#include "util/text.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace linkcheck::checks {
namespace {

using log::Marker;

std::string_view likely_build_command(const log::Log& log) {
    const auto is_from_pip = [](const log::Message& message) {
        return message.text.contains("subprocess-exited") || message.text.contains("wheel") ||
               message.text.contains("did not run");
    };
    if (!log.marked(Marker::traceback).empty() || std::ranges::any_of(log.marked(Marker::build_failed), is_from_pip))
        return "pip install -v .";
    if (!log.marked(Marker::configure_failed).empty()) return "cmake -B build";
    return log.marked(Marker::make_step_failed).empty() ? "cmake --build build" : "make";
}

Fix capturing(const log::Log& log) {
    return fix::running(
        "run the build again, keep both of its output streams from the start, and explain that; for example",
        fmt::format("{} 2>&1 | tee build.log; linkcheck explain build.log", likely_build_command(log)));
}

const log::Message* first_of(const log::Log& log, std::initializer_list<Marker> markers) {
    for (const Marker marker : markers)
        if (const auto marks = log.marked(marker); !marks.empty()) return &marks.front();
    return nullptr;
}

std::string what_is_lost(const log::Log& log) {
    if (!log.marked(Marker::configure_failed).empty())
        return "CMake goes on after an error, so the cause is a `CMake Error` block, often hundreds of lines higher; "
               "`CMakeError.log` holds only harmless tests";
    if (!log.marked(Marker::link_failed).empty())
        return "the linker prints the cause just above that line, on standard error";
    if (!log.marked(Marker::ninja_step_failed).empty())
        return "Ninja prints the step's command and its messages right after `FAILED:`";
    return "parallel steps go on after one fails, so the cause can be far higher: it is at the first `FAILED:`, "
           "`error:` or `CMake Error`";
}

Finding cause_is_cut_off(const log::Log& log, const log::Message& sign) {
    return {.code = Code::log_incomplete,
            .summary = "the log shows that the build failed, but not the cause",
            .evidence = {"it says only: " + messages::shortened(sign.text), what_is_lost(log)},
            .fixes = {capturing(log),
                      fix::running("meanwhile, at the top of the source tree, check the submodules and the toolchain",
                                   "linkcheck preflight .")},
            .line = sign.line};
}

Finding doubt(std::string summary, std::string reason, std::size_t line = 0) {
    return {.code = Code::log_incomplete,
            .severity = Severity::warning,
            .summary = std::move(summary),
            .evidence = {std::move(reason)},
            .line = line};
}

}  // namespace

std::vector<Finding> check_log_is_complete(const log::Log& log, bool is_quoted_text, bool is_explained) {
    const auto* sign = first_of(log, {Marker::configure_failed, Marker::link_failed, Marker::ninja_step_failed,
                                      Marker::make_step_failed, Marker::ninja_stopped, Marker::build_failed});
    const auto installed = log.marked(Marker::installed);
    const bool is_over = !installed.empty() && installed.back().line > log.last_failure_line;
    if (sign && log.last_failure_line != 0 && !is_over) return {cause_is_cut_off(log, *sign)};

    Finding finding;
    if (const auto probes = log.marked(Marker::probe_output);
        !probes.empty() && log.marked(Marker::succeeded).empty()) {
        finding = doubt("this is CMake's record of its tests, where failures are normal",
                        "the cause of a failed configure is in a `CMake Error` block of CMake's own output",
                        probes.front().line);
    } else if (auto unknown = is_explained ? std::nullopt : check_unknown_failure(log)) {
        return {std::move(*unknown)};
    } else if (is_quoted_text) {
        finding = doubt("the text holds no error that linkcheck knows",
                        "it names no file either; the lines before it in the output may say more");
    } else if (log.line_count == 0) {
        finding = doubt("the log is empty", "errors go to standard error, which `>` and `|` alone leave out");
    } else if (log.progress && !log.progress->is_complete) {
        finding = doubt(fmt::format("the log ends at `{}`, with no error and no end of the build", log.progress->text),
                        "the build is still running or was killed, or the log lacks its end or standard error",
                        log.progress->line);
        if (log.progress->text.contains('/'))
            finding.evidence.emplace_back("a Ninja build that succeeds ends so too, if its last steps prove needless");
    } else {
        return {};
    }
    finding.fixes = {capturing(log)};
    return {finding};
}

std::optional<Finding> check_log_is_text(std::string_view start, const std::string& source) {
    const elf::Identity identity = elf::identify(start);
    const std::string name = source == "-" ? "standard input" : fmt::format("`{}`", source);
    const auto unread = [&](std::string_view what, std::string_view advice, std::string_view filter) {
        Finding finding{.code = Code::log_incomplete,
                        .summary = fmt::format("{} was not read: it is {}, not UTF-8 text", name, what),
                        .file = source};
        finding.fixes.push_back(fix::advice(std::string(advice)));
        if (!filter.empty())
            finding.fixes[0] = fix::running(finding.fixes[0].summary(), fmt::format("{} {} | linkcheck explain -",
                                                                                    filter, util::shell_quote(source)));
        return finding;
    };
    if (util::starts_with_any(start, {"\xff\xfe", "\xfe\xff"}))
        return unread("UTF-16", "convert it", "iconv -f UTF-16 -t UTF-8");
    switch (identity.format) {
    case elf::Format::compressed:
        return unread(identity.description, "decompress it",
                      start.starts_with("\x1f")   ? "gzip -dc"
                      : start.starts_with("BZ")   ? "bzip2 -dc"
                      : start.starts_with("\xfd") ? "xz -dc"
                      : start.starts_with("(")    ? "zstd -dc"
                                                  : "");
    case elf::Format::zip: return unread(identity.description, "unpack it", "unzip -p");
    case elf::Format::elf:
    case elf::Format::archive: return unread(identity.description, "to check a binary, leave out `explain`", "");
    default: return std::nullopt;
    }
}

}  // namespace linkcheck::checks
