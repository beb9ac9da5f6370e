#include "commands/gate/rules.hpp"

#include "investigate/load_situation.hpp"
#include "investigate/verifier.hpp"
#include "model/wheel/wheel_tags.hpp"
#include "products/distributions.hpp"
#include "util/path.hpp"
#include "util/text.hpp"

#include <algorithm>

namespace linkcheck::commands {
namespace {

using checks::Allowance;
using checks::Context;

Findings outside_libraries(const Opened& opened, const Allowance& allowance) {
    const release::Loads loads = opened.load_on(opened.release.as_users_have_it());
    return checks::check_outside_libraries({opened.context, opened.release, opened.contents(), loads}, allowance);
}

// The release on a user's machine.
class ShippedSituation : public investigate::Situation {
public:
    ShippedSituation(const Opened& opened, const Allowance& allowance) : opened_(opened), allowance_(allowance) {}

    std::optional<investigate::Verdict> replay(const Context& changed, const Fix& fix) const override {
        Opened cured = opened_;
        cured.release.machine = changed.machine;
        cured.context = changed;
        investigate::Verdict verdict{outside_libraries(cured, allowance_)};
        // The release's own copy of a library may be older than the one that was found outside.
        Context bare = changed.verdict_only();
        bare.machine = cured.release.as_users_have_it();
        for (const auto& [file, run_path] : fix.overlay().search_paths)
            for (Finding& finding : investigate::LoadSituation({.path = file}, {}).examine(bare).findings)
                if (finding.severity == Severity::error &&
                    (finding.code == Code::undefined_symbol || finding.code == Code::version_not_found))
                    verdict.findings.push_back(std::move(finding));
        return verdict;
    }

private:
    const Opened& opened_;
    const Allowance& allowance_;
};

// A wheel's tag says which libraries its users have.
std::vector<compat::Target> targets_of(const Opened& opened, const Gate& gate) {
    if (!gate.targets.empty() || opened.release.kind != release::Release::Kind::wheel) return gate.targets;
    std::vector<compat::Target> targets;
    if (const auto name = wheel::parse_wheel_name(util::base_name(opened.release.name)))
        for (const wheel::PlatformTag& tag : name->platforms)
            if (auto target = compat::target_named(tag.text)) targets.push_back(std::move(*target));
    return targets;
}

void require_self_contained(const Opened& opened, const Gate& gate, Report& report, Findings& found) {
    const std::vector<compat::Target> targets = targets_of(opened, gate);
    const Allowance allowance{targets, gate.allowed};
    std::set<std::string> reported;
    for (Finding& finding : report.findings) {
        if (finding.code != Code::library_not_found && finding.code != Code::wheel_external_library &&
            finding.code != Code::broken_symlink)
            continue;
        const auto is_left_to_users = [&](const std::string& name) {
            return allowance.names_it(name) || products::comes_with_a_driver(name);
        };
        if (!finding.subjects.empty() && std::ranges::all_of(finding.subjects, is_left_to_users)) {
            finding.severity = Severity::note;
            finding.evidence.emplace_back(
                "this is no error: it is a driver's or allowed, and so left to the user's machine");
            finding.fixes.clear();
        } else if (finding.severity == Severity::error) {
            reported.insert(finding.subjects.begin(), finding.subjects.end());
        }
    }
    Report outside{.findings = outside_libraries(opened, allowance)};
    if (!opened.release.storage)
        investigate::verify(opened.context, ShippedSituation(opened, allowance), outside.findings);
    opened.present(outside);
    const auto is_reported = [&](const std::string& name) { return reported.contains(name); };
    for (Finding& finding : outside.findings) {
        bool is_told = std::ranges::all_of(finding.subjects, is_reported);
        for (Finding& known : report.findings) {
            if (!is_told || known.code != Code::library_not_found || known.severity != Severity::error ||
                opened.release.has_own_root() ||
                std::ranges::find_first_of(known.subjects, finding.subjects) == known.subjects.end())
                continue;
            // A search path to some copy on this machine would cure the load, and not the release. What was folded
            // into the finding for that cure needs its own.
            if (std::ranges::contains(finding.subjects, known.subjects.front()))
                known.fixes = finding.fixes;
            else
                is_told = false;
        }
        if (!is_told) found.push_back(std::move(finding));
    }
}

// A package's dependencies are read from this machine, as far as it has them.
host::Machine machine_with_libraries(const Context& here, const release::Release& release) {
    if (release.kind != release::Release::Kind::package) return release.machine;
    const std::string own = release.machine.variable("LD_LIBRARY_PATH").value_or("");
    std::vector<std::string> folders;
    for (const std::string_view folder : util::split(own, ":")) folders.push_back(release.machine.rooted(folder));
    return here.machine.with({.environment = {{"LD_LIBRARY_PATH", util::join(folders, ":")}}});
}

Findings selected_findings(const Context& here, const Opened& opened, const Gate& gate) {
    const release::Loads loads = opened.load_on(machine_with_libraries(here, opened.release));
    Context context = opened.context;
    context.machine = loads.machine();
    Findings findings;
    std::set<const elf::File*> seen;
    for (const load::Process& process : loads.processes())
        for (std::size_t object = 0; object < process.objects.size(); ++object) {
            if (!loads.is_inside(process, object) || !seen.insert(process.objects[object].file).second) continue;
            if (std::ranges::contains(gate.selected, Code::unused_library))
                append(findings, checks::check_unused_libraries(context, process, object));
            if (std::ranges::contains(gate.selected, Code::underlinked_library))
                append(findings, checks::check_underlinking(context, process, object, opened.contents().binaries));
        }
    return findings;
}

}  // namespace

void apply_gate(const Context& here, const Opened& opened, const Options& options, Report& report) {
    using Kind = release::Release::Kind;
    const Gate& gate = options.gate;
    Report added;
    if (gate.is_self_contained) require_self_contained(opened, gate, report, added.findings);
    if (!gate.targets.empty()) {
        compat::Floor floor = opened.floor();
        // Other checks answer for these libraries.
        const bool are_judged =
            gate.is_self_contained || opened.release.kind == Kind::wheel || opened.release.has_own_root();
        std::erase_if(floor.libraries, [&](const compat::Need& need) {
            const auto names_it = [&](const Finding& finding) {
                return finding.severity == Severity::error && std::ranges::contains(finding.subjects, need.name);
            };
            return are_judged || Allowance{{}, gate.allowed}.names_it(need.name) ||
                   std::ranges::any_of(report.findings, names_it);
        });
        append(added.findings, checks::check_targets(opened.release.root, floor, gate.targets, options.verbose));
    }
    if (!gate.selected.empty()) append(added.findings, selected_findings(here, opened, gate));
    opened.present(added);
    std::erase_if(report.findings, [&](const Finding& old) {
        return old.code == Code::undefined_symbol && old.severity != Severity::error &&
               std::ranges::any_of(added.findings, [&](const Finding& finding) {
                   return finding.code == Code::underlinked_library && finding.file == old.file;
               });
    });
    report.add(std::move(added));
}

}  // namespace linkcheck::commands
