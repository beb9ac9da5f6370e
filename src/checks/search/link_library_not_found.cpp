#include "checks/cures/link_cures.hpp"
#include "checks/link_wording.hpp"
#include "checks/search/library_copies.hpp"
#include "checks/search/package_names.hpp"
#include "products/catalog.hpp"
#include "products/suppliers.hpp"
#include "util/path.hpp"
#include "util/prose.hpp"
#include "util/text.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace linkcheck::checks::linking {
namespace {

using Match = Copy::Match;
using Plan = std::vector<Copy>;  // one copy for each missing library

std::string directory_of(const Copy& copy) {
    return std::string(util::directory_name(copy.path));
}

std::string origin_note(const LinkScene& scene, const std::string& path) {
    const auto owners = scene.context.owners->of(scene.machine(), path);
    return owners.empty() ? "" : ", from " + environment::describe(owners.front());
}

Finding headline(const LinkScene& scene, const Faults& faults) {
    Finding finding{.code = Code::link_library_not_found, .file = scene.machine().tidy(scene.job().output)};
    Words sought;
    for (const link::Fault* fault : faults) {
        finding.subjects.push_back(fault->name);
        for (const std::string& name : names_sought(*fault)) sought.push_back(name);
    }
    finding.summary = fmt::format("the linker cannot find {}", util::listed_code(finding.subjects, 6));

    std::set<host::FileId> directories;
    Words absent;
    for (const link::SearchDirectory& directory : scene.link.directories) {
        if (const auto status = scene.machine().status(directory.path))
            directories.insert(status->id);
        else if (directory.origin == link::SearchDirectory::Origin::command)
            util::add_once(absent, "-L" + directory.path);
    }
    finding.evidence.push_back(fmt::format("{} searches {}{}{}", scene.job().linker.title(),
                                           util::counted(directories.size(), "directory", "directories"),
                                           faults.size() == 1 ? " for " + util::listed_code(sought) : "",
                                           scene.detail.can_list_search ? " (-v lists them)" : ""));
    if (!absent.empty())
        finding.evidence.push_back(fmt::format("{} {} no directory that exists", util::listed_code(absent),
                                               by_number(absent.size(), "names", "name")));
    for (const link::Fault* fault : faults)
        if (!fault->script.empty())
            util::add_once(finding.evidence, fmt::format("the linker script `{}` asks for `{}`",
                                                         shown(scene, fault->script), fault->name));
    return finding;
}

std::string static_reason(const LinkScene& scene) {
    const std::string_view option = scene.job().output_kind == link::Output::relocatable ? "-r"
                                    : scene.job().is_static                              ? "-static"
                                                                                         : "-Bstatic";
    return fmt::format("`{}` makes the linker take only archives", option);
}

std::string describe_other_name(const LinkScene& scene, const Copy& copy) {
    const std::string wanted = names_sought(*copy.fault).front();
    const std::string found = fmt::format("`{}` exists{}", copy.path, origin_note(scene, copy.path));
    switch (copy.match) {
    case Match::shared_only:
        return fmt::format("{}, but there is no `{}`, and {}", found, wanted, static_reason(scene));
    case Match::other_form:
        if (copy.fault->name.starts_with("-l:")) return fmt::format("{}, but `-l:` takes only the exact name", found);
        return fmt::format("{}, but not the name `{}` that `-l` needs, which a development package adds", found,
                           wanted);
    case Match::mistyped:
        return fmt::format("{}; `-l` adds `lib` and the suffix by itself, so `{}` means `{}`", found, copy.fault->name,
                           wanted);
    case Match::package:
        return fmt::format("`{}` is a package's name, and no library's; {}", copy.fault->name.substr(2), found);
    default: return fmt::format("{}, and its name is close to `{}`", found, copy.fault->name);
    }
}

void describe_copies(const LinkScene& scene, const Plan& plan, Finding& finding) {
    Words lines, directories;
    for (const Copy& copy : plan) {
        if (copy.match != Match::exact) lines.push_back(describe_other_name(scene, copy));
        if (!copy.is_searched && copy.match != Match::shared_only) util::add_once(directories, directory_of(copy));
    }
    add_evidence(finding, lines);
    for (const std::string& directory : directories) {
        Words names;
        for (const Copy& copy : plan)
            if (copy.match == Match::exact && directory_of(copy) == directory)
                names.emplace_back(util::base_name(copy.path));
        if (!names.empty()) {
            const std::string first = util::join_path(directory, names.front());
            const std::string subject =
                names.size() > 2 && names.size() == plan.size() ? "all of them" : util::listed_code(names);
            finding.evidence.push_back(fmt::format("{} {} in `{}`{}", subject, by_number(names.size(), "is", "are"),
                                                   directory, origin_note(scene, first)));
        }
        add_evidence(finding, why_not_searched(scene, directory));
    }
    if (std::ranges::contains(plan, environment::Source::inactive_environment, &Copy::source))
        finding.evidence.emplace_back("that environment is not active, and no copy is nearer");
    for (const Copy& copy : plan)
        if (is_stub(scene, copy.path))
            finding.evidence.push_back(
                fmt::format("`{}` is a stub: right for linking, but never for a run-time path", copy.path));
}

// Under a sysroot, -L of the system's directory would bring in the system's C library too.
bool must_go_by_path(const LinkScene& scene, const Copy& copy) {
    return !copy.is_searched && !scene.link.sysroot.empty() &&
           scene.machine().exists(directory_of(copy) + "/libc.so.6");
}

Words flags_to_reach(const LinkScene& scene, const Plan& plan) {
    Words flags, run_time;
    for (const Copy& copy : plan) {
        if (copy.is_searched || must_go_by_path(scene, copy)) continue;
        util::add_once(flags, "-L" + directory_of(copy));
        const Words rpath = run_time_flags(scene, copy.path);
        if (!rpath.empty() && !std::ranges::contains(run_time, rpath.back()))
            run_time.insert(run_time.end(), rpath.begin(), rpath.end());
    }
    flags.insert(flags.end(), run_time.begin(), run_time.end());
    return flags;
}

Fix changing_the_command(const LinkScene& scene, const Plan& plan) {
    const link::Command& command = scene.command();
    Fix fix{.needs_symbols = std::ranges::contains(plan, Match::similar, &Copy::match)};
    if (const Words flags = flags_to_reach(scene, plan); !flags.empty()) {
        fix::AddArguments added{flags};
        for (const Copy& copy : plan)
            if (!must_go_by_path(scene, copy) && command.has(copy.fault->argument))
                added.anchors.push_back(copy.fault->argument);
        if (!added.anchors.empty()) added.place = fix::AddArguments::Place::before;
        fix.actions.emplace_back(std::move(added));
    }
    if (scene.job().is_static && command.has("-static") &&
        std::ranges::contains(plan, Match::shared_only, &Copy::match))
        fix.actions.emplace_back(fix::ReplaceArgument{"-static"});
    for (const Copy& copy : plan) {
        if (copy.match == Match::exact && !must_go_by_path(scene, copy)) continue;
        const std::string name = must_go_by_path(scene, copy) ? copy.path : library_option(util::base_name(copy.path));
        Words words{name};
        if (copy.match == Match::shared_only && !scene.job().is_static)
            words = {command.for_linker({"-Bdynamic"}).back(), name, command.for_linker({"-Bstatic"}).back()};
        if (words == Words{copy.fault->name}) continue;
        if (words.size() == 1) words.insert(words.end(), copy.rest_of_package.begin(), copy.rest_of_package.end());
        fix.actions.emplace_back(fix::ReplaceArgument{copy.fault->name, std::move(words)});
    }
    return fix;
}

// For a command that a build writes: LIBRARY_PATH adds directories, and a symlink adds the name that -l needs.
std::optional<Fix> changing_the_machine(const LinkScene& scene, const Plan& plan) {
    const host::Machine& machine = scene.machine();
    Fix fix;
    Words directories, aims;
    for (const Copy& copy : plan) {
        const bool lacks_symlink = copy.match == Match::other_form && !copy.fault->name.starts_with("-l:");
        if ((copy.match != Match::exact && !lacks_symlink) || must_go_by_path(scene, copy)) return std::nullopt;
        if (!copy.is_searched) util::add_once(directories, directory_of(copy));
        if (!lacks_symlink) continue;
        const std::string link = util::join_path(directory_of(copy), names_sought(*copy.fault).front());
        const bool is_system = util::starts_with_any(link, {"/usr/lib", "/lib"});
        if (is_system || !machine.is_writable(directory_of(copy)) || machine.exists(link) || machine.read_link(link))
            return std::nullopt;
        fix.actions.push_back(fix::symlinking(machine, link, util::base_name(copy.path)).actions.front());
    }
    if (!fix.actions.empty())
        aims.push_back(fmt::format("add the missing {}", by_number(fix.actions.size(), "symlink", "symlinks")));
    if (!directories.empty()) {
        fix.actions.push_back(fix::extending(machine, "LIBRARY_PATH", util::join(directories, ":")).actions.front());
        aims.emplace_back("set `LIBRARY_PATH`");
    }
    fix.gist = "to keep the command as it is, " + util::listed(aims);
    return fix;
}

Finding found_elsewhere(const LinkScene& scene, const Faults& faults, const std::vector<std::vector<Copy>>& copies) {
    constexpr std::size_t most_plans = 4;
    Finding finding = headline(scene, faults);
    const std::size_t choices = std::ranges::max(copies, {}, &std::vector<Copy>::size).size();
    for (std::size_t choice = 0; choice < std::min(choices, most_plans); ++choice) {
        Plan plan;
        for (const std::vector<Copy>& list : copies) plan.push_back(list[std::min(choice, list.size() - 1)]);
        if (choice == 0) describe_copies(scene, plan, finding);
        if (Fix cure = changing_the_command(scene, plan); !cure.actions.empty()) {
            cure.is_guess = choice > 0;
            offer(scene, std::move(cure), finding);
        }
        if (auto cure = choice == 0 ? changing_the_machine(scene, plan) : std::nullopt)
            finding.fixes.push_back(std::move(*cure));
    }
    for (const std::vector<Copy>& list : copies)
        if (list.front().match == Match::other_form || list.front().match == Match::similar ||
            list.front().source == environment::Source::inactive_environment)
            offer_packages(scene, names_sought(*list.front().fault).front(), finding);
    return finding;
}

// What the name alone says about a library that is nowhere.
std::optional<std::string> remark_on(const LinkScene& scene, const link::Fault& fault) {
    if (fault.name.contains("::"))
        return fmt::format("`{}` looks like a CMake target that no `find_package` defined", fault.name.substr(2));
    if (fault.name.starts_with("-l-"))
        return fmt::format("`{}` is an option with `-l` put before it; a list of library names takes no options",
                           fault.name);
    if (fault.name.ends_with("-NOTFOUND"))
        return fmt::format("`{}` is the value of a CMake variable whose search failed", fault.name.substr(2));
    if (const products::Driver* driver = products::driver_of(names_sought(fault).front()))
        return fmt::format("`{}` comes with the {} driver; to link without one, the {} has a stub in `{}`", fault.name,
                           driver->vendor, driver->toolkit, driver->stub_directory);
    const products::Nickname* known = fault.name.starts_with("-l") ? products::nickname(fault.name.substr(2)) : nullptr;
    if (known && !known->as_option.empty()) return std::string(known->as_option);
    if (fault.mode.static_only) return static_reason(scene);
    if (!scene.command().has(fault.argument))
        return fmt::format("`{}` adds `{}` by itself", scene.command().program(), fault.argument);
    return std::nullopt;
}

// Installing the framework again brings the same build, so that is no cure.
bool explain_by_build(const LinkScene& scene, const link::Fault& fault, Finding& finding) {
    const std::string name = names_sought(fault).front();
    const std::string_view framework = products::framework_of(name), build = products::gpu_build_with(name);
    if (framework.empty() || build.empty()) return false;
    const Words parts = environment::find_copies(scene.machine(), places_near(scene), [&](std::string_view other) {
        return other.ends_with(".so") && products::framework_of(other) == framework;
    });
    if (parts.empty()) return false;
    util::add_once(finding.evidence, fmt::format("the build of {} in `{}` is not for {}, and has no such library",
                                                 framework, util::directory_name(parts.front()), build));
    if (finding.fixes.empty())
        finding.fixes.push_back(fix::advice(fmt::format(
            "install the {0} build of {1} in its place, or configure this project without {0}", build, framework)));
    return true;
}

Finding found_nowhere(const LinkScene& scene, const Faults& faults) {
    Finding finding = headline(scene, faults);
    finding.evidence.emplace_back(
        "there is no copy near the command's directories, in the environment or in the usual places");
    for (const link::Fault* fault : faults) {
        if (const auto remark = remark_on(scene, *fault)) util::add_once(finding.evidence, *remark);
        if (explain_by_build(scene, *fault, finding)) continue;
        const Words meant = libraries_of_package(scene, fault->name.substr(2));
        offer_packages(scene, meant.empty() ? names_sought(*fault).front() : fmt::format("lib{}.so", meant.front()),
                       finding);
        if (!meant.empty())
            finding.fixes.insert(
                finding.fixes.begin(),
                fix::advice(fmt::format("install `{}`, and write `-l{}` in place of `{}`", fault->name.substr(2),
                                        util::join(meant, " -l"), fault->name)));
    }
    explain_by_toolchain(scene, *faults.front(), finding);
    const std::string& name = faults.front()->name;
    if (name.contains("::"))
        finding.fixes.push_back(
            fix::advice("call `find_package` for the package that defines the target, before it is used"));
    if (name.starts_with("-l-")) offer(scene, fix::doing(fix::ReplaceArgument{name, {name.substr(2)}}), finding);
    if (finding.fixes.empty())
        finding.fixes.push_back(fix::advice(fmt::format("install or build {}, and name the directory with `-L`",
                                                        by_number(faults.size(), "the library", "the libraries"))));
    return finding;
}

// The compiler's own libraries come last, and `-lgcc_s` has no archive.
bool suffers_open_bstatic(const LinkScene& scene, const link::Fault* fault) {
    return fault->mode.static_only && !scene.job().is_static && !scene.command().has(fault->argument);
}

Finding bstatic_left_open(const LinkScene& scene, const Faults& faults) {
    Finding finding = headline(scene, faults);
    finding.evidence = {fmt::format("`-Bstatic` is never ended, so it also holds for the libraries that `{}` adds",
                                    scene.command().program())};
    finding.fixes.push_back(appending(scene.command().for_linker({"-Bdynamic"})));
    return finding;
}

// A well-known library is not misspelt, and neither is a name that only resembles one of the system's.
bool is_plausible(const LinkScene& scene, const Copy& copy) {
    if (copy.match != Match::similar) return true;
    const std::string sought = names_sought(*copy.fault).front();
    return !products::is_driver_library(sought) &&
           products::ways_to_install(scene.machine(), sought, products::Purpose::linking).empty();
}

}  // namespace

Findings libraries_not_found(const LinkScene& scene, const Faults& faults) {
    constexpr std::size_t most_sought = 200;
    if (!scene.context.investigate || faults.size() > most_sought) return {headline(scene, faults)};
    if (std::ranges::all_of(faults, [&](const link::Fault* fault) { return suffers_open_bstatic(scene, fault); }))
        return {bstatic_left_open(scene, faults)};
    Faults found, lost;
    std::vector<std::vector<Copy>> copies;
    for (std::size_t index = 0; std::vector<Copy>& list : find_library_copies(scene, faults)) {
        std::erase_if(list, [&](const Copy& copy) { return !is_plausible(scene, copy); });
        (list.empty() ? lost : found).push_back(faults[index++]);
        if (!list.empty()) copies.push_back(std::move(list));
    }
    Findings findings;
    if (!found.empty()) findings.push_back(found_elsewhere(scene, found, copies));
    if (!lost.empty()) findings.push_back(found_nowhere(scene, lost));
    return findings;
}

Finding shared_in_static_link(const LinkScene& scene, const link::Fault& fault) {
    Finding finding{.code = Code::link_library_not_found,
                    .summary =
                        fmt::format("`{}` is a shared library, where a static one is needed", shown(scene, fault)),
                    .file = scene.machine().tidy(fault.path),
                    .evidence = {static_reason(scene)},
                    .subjects = {fault.name}};
    const std::string archive = util::join_path(util::directory_name(fault.path),
                                                fmt::format("{}.a", util::library_stem(util::base_name(fault.path))));
    if (is_usable(scene, archive)) finding.fixes.push_back(using_instead(scene, fault.argument, archive));
    if (scene.job().is_static) finding.fixes.push_back(removing_bdynamic());
    if (!offer(scene, removing("-static"), finding))
        finding.fixes.push_back(fix::doing(fix::AddArguments{scene.command().for_linker({"-Bdynamic"}),
                                                             fix::AddArguments::Place::before,
                                                             {fault.argument}},
                                           fmt::format("put `-Bdynamic` before `{}`", fault.argument)));
    return finding;
}

}  // namespace linkcheck::checks::linking
