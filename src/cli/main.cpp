#include "cli/arguments.hpp"
#include "cli/jobs.hpp"
#include "cli/option_scope.hpp"
#include "cli/own_trouble.hpp"
#include "cli/terminal.hpp"
#include "commands/gate/baseline.hpp"
#include "commands/why.hpp"
#include "host/shortage.hpp"
#include "host/temporary_folder.hpp"
#include "investigate/audit_hint.hpp"
#include "investigate/pixi_commands.hpp"
#include "report/help.hpp"
#include "util/prose.hpp"

#include <fmt/format.h>
#include <malloc.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>

namespace linkcheck::cli {
namespace {

enum Status { no_error = 0, error_found = 1, refused = 2 };

Status complain(std::string_view message) {
    fmt::print(stderr, "linkcheck: {}\n", util::printable(message));
    return refused;
}

Status print(std::string_view text, Status status, std::FILE* stream = stdout) {
    if (std::fwrite(text.data(), 1, text.size(), stream) == text.size() && std::fflush(stream) == 0) return status;
    return complain("cannot write the output: " + host::describe(std::errc{errno}));
}

// A shell stops its script only for a child that the signal killed.
void die_of(int signal) {
    prctl(PR_SET_DUMPABLE, 0);
    std::signal(signal, SIG_DFL);
    std::raise(signal);
}

// The kernel frees the report and unmaps the files faster than the destructors would.
[[noreturn]] void end_quickly(Status status) {
    host::remove_temporary_folders();
    _exit(status);
}

// The kernel raises SIGBUS when a mapped file loses a page that is then read.
void on_lost_page(int /*signal*/) {
    constexpr std::string_view message =
        "linkcheck: a file shrank, or its disk failed, while it was read; try again once nothing is writing to it\n";
    [[maybe_unused]] const auto written = write(STDERR_FILENO, message.data(), message.size());
    end_quickly(refused);
}

// A thread's heap otherwise grows by a page at a time, and each step stops the other threads' page faults.
void tune_allocator() {
#ifdef M_TOP_PAD
    mallopt(M_TOP_PAD, 1 << 20);
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
#endif
}

Status print_help(const Invocation& invocation, const report::Style& style) {
    if (invocation.operands.empty()) return print(report::list_codes(style), no_error);
    std::string text;
    for (const std::string& name : invocation.operands) {
        const auto code = code_named(name);
        if (!code) return complain(report::unknown_code_message(name));
        text += (text.empty() ? "" : "\n") + report::explain_code(*code, style);
    }
    return print(text, no_error);
}

Status run(const checks::Context& context, Invocation invocation) {
    const host::Machine& machine = context.machine;
    const report::Style style = style_for(machine, invocation);
    if (!invocation.given_options.empty())
        for (const std::string& remark : idle_options(invocation, kinds_of_jobs(context, invocation))) complain(remark);
    if (invocation.command == Command::help) return print_help(invocation, style);
    if (!machine.is_directory(machine.directory()) && host::is_working_directory_deleted()) {
        complain("the working directory has been deleted; `cd` to one that exists");
        if (needs_working_directory(invocation)) return refused;
    }
    announce_slow_tools();
    if (!invocation.sysroot.empty() && !machine.is_directory(invocation.sysroot))
        return complain(fmt::format("the sysroot `{}` is not a directory", invocation.sysroot));
    invocation.options.report_takes_output = report_stream(invocation) == stdout;
    if (can_show_progress(machine)) invocation.options.progress.show = show_progress;
    invocation.options.find_interpreter =
        invocation.format != report::Format::ldd && invocation.format != report::Format::list;

    const auto baseline =
        invocation.baseline ? commands::Baseline::read(machine, *invocation.baseline) : commands::Baseline{};
    if (!baseline) return complain(baseline.error().message);

    std::vector<commands::Answer> answers = run_jobs(context, invocation);
    clear_progress();
    commands::Report report;
    std::size_t refusals = 0;
    for (commands::Answer& answer : answers) {
        if (answer) {
            report.add(std::move(*answer));
        } else {
            complain(answer.error().message);
            ++refusals;
        }
    }
    if (refusals == answers.size()) return refused;
    if (answers.size() - refusals > 1) report.checked = {commands::counting(answers.size() - refusals, "input")};
    for (const std::string& remark : report.idle_options) complain(remark);
    append(report.findings, unanswered_questions());

    report.findings = without_codes(std::move(report.findings), invocation.ignored);
    baseline->excuse(report);
    if (!invocation.from_config.rows.empty()) report.tables.push_back(invocation.from_config);
    sort_by_severity(report.findings);
    if (has_error(report.findings) && !std::ranges::contains(kinds_of_jobs(context, invocation), "audit"))
        investigate::suggest_audit(context, report.findings);
    investigate::use_pixi_commands(machine, report.findings);
    if (invocation.why) report.why = commands::trace_library(machine, report, *invocation.why);
    report.arguments = invocation.arguments;
    const Severity mildest_failure = invocation.strict ? Severity::warning : Severity::error;
    const bool fails = !report.findings.empty() && report.findings.front().severity <= mildest_failure;
    const Status verdict = fails ? error_found : no_error;
    const Status status = print(report::render(invocation.format, report, machine, style),
                                refusals > 0 ? refused : verdict, report_stream(invocation));
    if (report.interruption != 0) die_of(report.interruption);
    end_quickly(status);
}

}  // namespace
}  // namespace linkcheck::cli

int main(int count, char** arguments) try {
    using namespace linkcheck;
    std::signal(SIGBUS, cli::on_lost_page);
    cli::tune_allocator();
    auto invocation = cli::parse_arguments({arguments + std::min(count, 1), arguments + count});
    if (!invocation) {
        if (!invocation.error().is_mistake) return cli::print(invocation.error().text, cli::no_error);
        std::fputs(invocation.error().text.c_str(), stderr);
        return cli::refused;
    }
    const checks::Context context{host::Machine(host::user_environment(), invocation->sysroot)};
    return cli::run(context, std::move(*invocation));
} catch (const linkcheck::host::Shortage& shortage) {
    linkcheck::cli::clear_progress();
    return linkcheck::cli::complain(shortage.what());
} catch (const std::bad_alloc&) {
    std::fputs("linkcheck: ran out of memory; see `ulimit -v`, or set LINKCHECK_THREADS=1\n", stderr);
    return linkcheck::cli::refused;
} catch (const std::exception& error) {
    std::fprintf(stderr, "linkcheck: stopped by an internal error: %s\n", error.what());
    return linkcheck::cli::refused;
}
