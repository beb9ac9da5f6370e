#include "commands/audit/environment.hpp"

#include "checks/packages/blame.hpp"
#include "commands/audit/summary.hpp"
#include "util/prose.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace linkcheck::commands {
namespace {

using checks::Installation;
using checks::PackageFinding;

// The files that take part in a failure.
std::set<std::string, std::less<>> suspects_in(const Installation& installation, std::span<const Failure> failures) {
    std::set<std::string, std::less<>> suspects;
    for (const Failure& failure : failures) {
        if (failure.finding.severity != Severity::error) continue;
        checks::Parties parties =
            checks::parties_to(installation, failure.finding, failure.trial ? &failure.trial->result.process : nullptr);
        parties.suppliers.push_back(std::move(parties.user));
        for (const std::string& path : parties.suppliers) {
            suspects.insert(path);
            suspects.insert(installation.context.machine.resolve(path).value_or(path));
        }
    }
    return suspects;
}

environment::Comparison compare(const Installation& installation, const Trials& trials, const Options& options) {
    const auto suspects = suspects_in(installation, trials.failures);
    const environment::ComparisonRequest request{
        [&](std::string_view path) { return options.verify_hashes || suspects.contains(path); },
        [&](std::size_t done, std::size_t total) { options.progress.show("comparing files", done, total); }};
    return environment::compare_with_lists(installation.context.machine, installation.environment, request);
}

PackageFinding unreadable_directories(const std::vector<std::string>& directories) {
    return {{.code = Code::unreadable_file,
             .severity = Severity::warning,
             .summary = fmt::format("{} cannot be listed, so the audit is incomplete", util::listed_code(directories)),
             .file = directories.front()}};
}

}  // namespace

EnvironmentAudit audit_environment(const checks::Context& context, const std::string& directory, SearchBudget& budget,
                                   const Options& options) {
    environment::Environment environment(context.machine, directory);
    environment::Inventory inventory = environment::take_inventory(context.machine, *context.reader, environment);
    const python::InstalledCode code(context.machine);
    const Installation installation{context, environment, code};

    Trials trials = try_binaries(installation, inventory, options);
    const environment::Comparison comparison = compare(installation, trials, options);
    Causes causes = find_causes(installation, trials, comparison.discrepancies, budget, options);

    std::vector<PackageFinding> findings = std::move(trials.findings);
    const auto add = [&](std::vector<PackageFinding> more) { std::ranges::move(more, std::back_inserter(findings)); };
    add(std::move(causes.findings));
    add(checks::check_records(installation, causes.unexplained, options.verify_hashes));
    add(checks::check_hidden_packages(installation));
    if (!inventory.unreadable_directories.empty()) add({unreadable_directories(inventory.unreadable_directories)});

    Report report{.objects = objects_loaded(context.machine, trials),
                  .tables = tables_by_package(environment, inventory, findings),
                  .checked = what_was_checked(environment, inventory, trials, comparison)};
    add_coverage(inventory, trials, options, report);
    for (PackageFinding& found : findings) report.findings.push_back(std::move(found.finding));
    const bool opens_libraries = std::ranges::any_of(
        trials.trials, [](const Trial& trial) { return trial.binary->role != environment::Binary::Role::program; });
    return {std::move(report), opens_libraries, comparison.files > 0, std::move(inventory.wheels),
            std::move(inventory.environments)};
}

}  // namespace linkcheck::commands
