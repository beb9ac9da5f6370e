#include "checks/abi/loader_release.hpp"

#include "checks/files/file_findings.hpp"
#include "model/load/nix.hpp"

#include <elf.h>
#include <fmt/format.h>

#include <algorithm>

namespace linkcheck::checks {
namespace {

constexpr std::string_view packed_version = "GLIBC_ABI_DT_RELR";

// An older loader skips the tag, and the pointers stay unrelocated. The first to be used are the constructors'.
Finding unread_relocations(const LoadCase& load, std::size_t object) {
    const bool is_musl = load.process.libc == elf::Libc::musl;
    // musl runs them from its start-up code, which a program may do without.
    const bool are_run = !is_musl || !load.process.has_program || load.file(0).is_outline ||
                         load.file(0).symbols.refers_to("__libc_start_main");
    const bool has_constructors = are_run && load.file(object).tags.value(DT_INIT_ARRAYSZ).value_or(0) != 0;
    Finding finding{.code = Code::not_loadable,
                    .severity = has_constructors ? Severity::error : Severity::warning,
                    .confidence = has_constructors && !is_musl ? Confidence::certain : Confidence::likely,
                    .file = load.path(object)};
    finding.summary = fmt::format("`{}` has packed relocations (`DT_RELR`), which need {}", finding.file,
                                  is_musl ? "musl 1.2.4" : "glibc 2.36");
    if (!is_musl) finding.evidence.push_back(fmt::format("this system has glibc 2.{}", load.process.glibc_minor));
    finding.evidence.push_back(fmt::format("this loader passes over them in silence, so expect a segmentation fault {}",
                                           has_constructors ? "at once" : "when one of its pointers is used"));
    finding.fixes.push_back(fix::advice("use a build for older systems, or link it without "
                                        "`-z pack-relative-relocs` and `--pack-dyn-relocs=relr`"));
    return finding;
}

// glibc makes sure that such a file cannot be started by a loader that would misread it.
bool lacks_packed_version(const elf::File& file) {
    const auto is_libc = [](const elf::Needed& needed) { return needed.name.starts_with("libc.so."); };
    const auto& needs = file.dynamic.version_needs;
    return !needs.empty() && std::ranges::any_of(file.dynamic.needed, is_libc) &&
           !std::ranges::contains(needs, packed_version, &elf::VersionNeed::version);
}

Finding unmarked_relocations(const LoadCase& load, std::size_t object) {
    Finding finding{.code = Code::not_loadable, .file = load.path(object)};
    finding.summary = fmt::format("`{}` has packed relocations (`DT_RELR`), but does not ask for the version `{}`",
                                  finding.file, packed_version);
    finding.evidence.emplace_back("glibc refuses that; the option `--pack-dyn-relocs=relr` leaves the version out");
    finding.fixes.push_back(fix::advice("link it with `-Wl,-z,pack-relative-relocs` instead"));
    return finding;
}

}  // namespace

Findings check_packed_relocations(const LoadCase& load) {
    const load::Process& process = load.process;
    if (!process.interpreter) return {};
    Findings findings;
    for (const std::size_t object : process.order) {
        const elf::File& file = load.file(object);
        if (!file.has_packed_relocations() || has_error(findings)) continue;
        if (!process.features.reads_packed_relocations)
            findings.push_back(unread_relocations(load, object));
        else if (process.libc == elf::Libc::glibc && lacks_packed_version(file))
            findings.push_back(unmarked_relocations(load, object));
    }
    if (findings.empty()) return {};
    Finding& worst = has_error(findings) ? findings.back() : findings.front();
    name_owner(load.context, worst.file, worst);
    return {std::move(worst)};
}

std::optional<Finding> about_stub_loader(const LoadCase& load, const load::Dependency& request) {
    const elf::File* loader = request.attempts.empty() ? nullptr : request.attempts.back().file;
    if (loader == nullptr || !load::is_nixos_stub(*loader)) return std::nullopt;
    Finding finding{.code = Code::interpreter_not_found, .file = load.path(0), .subjects = {request.name}};
    finding.summary =
        fmt::format("`{}` names the loader `{}`, which on NixOS is only a stub", finding.file, request.name);
    finding.evidence.emplace_back("the program is built for other distributions, and the stub starts none");
    finding.fixes = {fix::advice("use the program's package from Nixpkgs, or wrap it with `autoPatchelfHook`"),
                     fix::advice("or set `programs.nix-ld.enable = true;` in the system's configuration")};
    return finding;
}

void doubt_unjudged_loader(const LoadCase& load, Findings& findings) {
    const int minor = load.process.glibc_minor;
    if (load.process.libc != elf::Libc::glibc || (minor != 0 && minor <= load::newest_judged_glibc)) return;
    constexpr std::array changeable{Code::static_tls, Code::executable_stack, Code::isa_level, Code::copy_relocation};
    for (Finding& finding : findings) {
        if (finding.severity != Severity::error || !std::ranges::contains(changeable, finding.code)) continue;
        finding.confidence = Confidence::likely;
        finding.evidence.push_back(
            minor == 0 ? "glibc's releases differ in this, and the loader here does not tell its own"
                       : fmt::format("glibc's releases differ in this, and 2.{} is newer than any that linkcheck was "
                                     "compared with",
                                     minor));
    }
}

}  // namespace linkcheck::checks
