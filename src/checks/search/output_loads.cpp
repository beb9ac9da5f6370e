// A link can succeed and still make a file that does not load. The loader's own checks judge that.
#include "checks/cures/link_cures.hpp"
#include "checks/link_wording.hpp"
#include "checks/load_checks.hpp"
#include "checks/search/unsafe_rpath.hpp"
#include "model/link/liveness.hpp"
#include "model/link/run_time.hpp"
#include "products/catalog.hpp"
#include "util/demangle.hpp"
#include "util/prose.hpp"
#include "util/text.hpp"

#include <elf.h>
#include <fmt/format.h>

#include <algorithm>

namespace linkcheck::checks::linking {
namespace {

bool is_typed(const LinkScene& scene, const link::Library& library) {
    return library.input != link::none && scene.command().has(scene.link.inputs[library.input].argument);
}

// The toolchain's own libraries are its business, and a driver is installed on the machine that runs the output.
bool is_expected_to_be_missing(const LinkScene& scene, const std::string& name) {
    if (products::is_driver_library(name) || name == "libc.so" || name.starts_with("ld-") ||
        std::ranges::contains(scene.link.missing_dependencies, name, &link::MissingDependency::name))
        return true;
    const auto linked = std::ranges::find(scene.link.libraries, name, &link::Library::name);
    return linked != scene.link.libraries.end() &&
           ((linked->is_needed && !is_typed(scene, *linked)) || is_stub(scene, linked->path));
}

// GNU ld keeps a library that only another library uses. The others drop it, though nothing else would load it.
Findings check_dropped(const LinkScene& scene, const load::Process& process) {
    const link::Link& link = scene.link;
    Words dropped, lines;
    for (const link::Library& library : link.libraries) {
        const auto use = std::ranges::find_if(process.unresolved, [&](const load::Reference& reference) {
            return !library.is_needed && library.file->symbols.defines(reference.symbol.name);
        });
        if (use == process.unresolved.end() || !is_typed(scene, library)) continue;
        util::add_once(dropped, link.inputs[library.input].argument);
        lines.push_back(fmt::format("`{}` uses `{}` from `{}`, but does not list it as a dependency",
                                    shown(scene, process.objects[use->requester].path),
                                    util::readable_symbol(use->symbol.name), library.name));
    }
    if (dropped.empty()) return {};
    Finding finding{.code = Code::undefined_symbol,
                    .summary = fmt::format("`--as-needed` makes {} drop {}", scene.job().linker.title(),
                                           util::listed_code(dropped)),
                    .file = scene.machine().tidy(scene.job().output),
                    .subjects = dropped};
    add_evidence(finding, lines);
    finding.fixes.push_back(fix::doing(
        fix::AddArguments{scene.command().for_linker({"--no-as-needed"}), fix::AddArguments::Place::before, dropped},
        fmt::format("put `--no-as-needed` before `{}`", dropped.front())));
    return {finding};
}

// The program may have the symbol, and not export it.
void offer_export(const LinkScene& scene, Finding& finding) {
    if (finding.code != Code::undefined_symbol || !scene.job().makes_program()) return;
    const auto is_wanted = [&](const elf::ObjectSymbol& symbol) {
        return symbol.kind != elf::ObjectSymbol::Kind::undefined &&
               std::ranges::contains(finding.subjects, symbol.name);
    };
    const auto unit = std::ranges::find_if(
        scene.link.units, [&](const link::Unit& each) { return std::ranges::any_of(each.symbols, is_wanted); });
    if (unit == scene.link.units.end()) return;
    finding.evidence.push_back(
        fmt::format("`{}` has a definition, which the program does not export", scene.link.name_of(*unit)));
    if (const auto& symbol = *std::ranges::find_if(unit->symbols, is_wanted); symbol.visibility == STV_HIDDEN)
        finding.fixes = {fix::advice(fmt::format(R"(declare `{}` with `__attribute__((visibility("default")))`)",
                                                 util::readable_symbol(symbol.name)))};
    else if (link::is_from_excluded_archive(scene.link, *unit))
        finding.fixes = {fix::advice("leave that archive out of `--exclude-libs`, which hides its symbols")};
    else if (!scene.job().exports_all)
        finding.fixes.push_back(fix::guess(appending(scene.command().for_linker({"--export-dynamic"}))));
}

Findings check_load_of_output(const LinkScene& scene) {
    const Context& context = scene.context;
    const auto [output, process] = link::load_output(context.machine, *context.reader, scene.link, *context.bindings);
    if (!process.has_loader) return {};
    Findings findings = check_start_up({.context = context, .process = process, .maker = &scene.link});
    if (Findings dropped = check_dropped(scene, process); !dropped.empty()) {
        std::erase_if(findings, [](const Finding& finding) { return finding.code == Code::undefined_symbol; });
        append(findings, std::move(dropped));
    }
    std::erase_if(findings, [&](const Finding& finding) {
        const auto is_expected = [&](const std::string& name) { return is_expected_to_be_missing(scene, name); };
        return finding.severity != Severity::error ||
               (finding.code == Code::library_not_found && std::ranges::all_of(finding.subjects, is_expected));
    });
    for (Finding& finding : findings) {
        finding.severity = Severity::warning;
        finding.is_about_output = true;
        offer_export(scene, finding);
        finding.summary = fmt::format("`{}` would link, but {}", scene.job().output, finding.summary);
        if (finding.code == Code::library_not_found && !scene.job().makes_program())
            finding.evidence.emplace_back("that does no harm in a process that has loaded it already");
        // Here the command is still there to be corrected.
        std::ranges::stable_partition(finding.fixes, &Fix::edits_command);
    }
    return findings;
}

// `-static` names no loader, or leaves the linker's default, which no system has.
Findings check_static_output(const LinkScene& scene) {
    const link::Job& job = scene.job();
    const auto library = std::ranges::find_if(scene.link.libraries, &link::Library::is_needed);
    if (!job.makes_program() || !job.loader.empty() || library == scene.link.libraries.end()) return {};
    return {{.code = Code::interpreter_not_found,
             .severity = Severity::warning,
             .summary = fmt::format("`{}` would link, but not start: it needs `{}`, and `-static` gives it no loader",
                                    job.output, library->name),
             .file = scene.machine().tidy(job.output),
             .fixes = {removing_bdynamic(), removing("-static")},
             .subjects = {library->name},
             .is_about_output = true}};
}

}  // namespace

Findings check_output_loads(const LinkScene& scene) {
    const link::Job& job = scene.job();
    Findings findings;
    if (job.output_kind == link::Output::relocatable) return findings;
    if (job.is_static) return check_static_output(scene);
    if (scene.link.resolved_symbols && link::runs_here(scene.link)) {
        findings = check_load_of_output(scene);
        if (!std::ranges::contains(findings, Code::stub_library, &Finding::code))
            append(findings, check_stub_directories(scene));
    }
    if (const std::string rpath = link::output_search_path(scene.machine(), job); !rpath.empty())
        if (auto finding = check_unsafe_rpath(scene.machine().tidy(job.output), link::output_search_tag(job), rpath);
            finding && !is_padded_by_cmake(scene.machine(), job.output, *finding))
            findings.push_back(std::move(*finding));
    return findings;
}

}  // namespace linkcheck::checks::linking
