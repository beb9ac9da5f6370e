#include "checks/abi/loader_release.hpp"
#include "checks/files/file_findings.hpp"
#include "checks/load_steps.hpp"
#include "model/load/architectures.hpp"
#include "util/path.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace linkcheck::checks {
namespace {

// This system's loader of the same kind, if the program only names it by another path.
std::optional<std::string> usual_loader(const LoadCase& load, std::string_view name) {
    const host::Machine& machine = load.context.machine;
    // LSB and Homebrew have their own names for glibc's.
    const auto* architecture =
        std::ranges::find(load::architectures, load.file(0).headers->target, &load::Architecture::target);
    if ((name.starts_with("ld-lsb") || load.file(0).dynamic.needs("libc.so.6")) && !name.starts_with("ld-musl") &&
        architecture != load::architectures.end())
        name = util::base_name(architecture->glibc_loader);
    for (const char* directory : {"/lib64", "/lib"}) {
        std::string path = util::join_path(directory, name);
        const elf::File* file = load.context.file(machine.rooted(path));
        if (file != nullptr && file->is_dynamic() && file->headers->target == load.file(0).headers->target) return path;
    }
    return std::nullopt;
}

}  // namespace

// The kernel reports a missing loader as if the program itself were missing.
Finding interpreter_not_found(const LoadCase& load, const load::Dependency& request) {
    const host::Machine& machine = load.context.machine;
    if (auto stub = about_stub_loader(load, request)) return *stub;
    const load::Attempt& attempt = request.attempts.back();
    if (attempt.outcome != load::Outcome::absent) {
        Finding finding = rejected_file(load, attempt, 0);
        finding.evidence.push_back(fmt::format("it is the loader that `{}` names", load.name(0)));
        return finding;
    }
    Finding finding{.code = Code::interpreter_not_found, .file = load.path(0), .subjects = {request.name}};
    finding.summary = fmt::format("`{}` names the loader `{}`, which does not exist", finding.file, request.name);
    finding.evidence.emplace_back("the shell then says \"no such file or directory\" about the program itself");

    if (const auto loader = usual_loader(load, util::base_name(request.name))) {
        const std::string real_path = machine.resolve(finding.file).value_or(finding.file);
        finding.evidence.push_back(fmt::format("this system's loader is `{}`", *loader));
        finding.fixes.push_back(
            fix::doing(fix::SetInterpreter{real_path, *loader, fix::access_to(machine, real_path, "patchelf")},
                       "point the program at this system's loader"));
    } else if (load.process.libc == elf::Libc::musl) {
        finding.evidence.emplace_back("the program is built for musl, as on Alpine, and musl is not installed");
        finding.fixes.push_back(fix::advice("use a build for glibc or a static one, or install musl"));
    } else if (!load.file(0).headers->target.is_64_bit) {
        finding.evidence.emplace_back("it is a 32-bit program, and the 32-bit C library is not installed");
        finding.fixes.push_back(
            fix::advice("use a 64-bit build, or install `libc6-i386` (Debian, Ubuntu) or `glibc.i686` (Red Hat)"));
    } else {
        finding.evidence.emplace_back("the program is built for glibc, which this system does not have");
        finding.fixes.push_back(fix::advice("use a build for this system's C library, or a static one"));
    }
    return finding;
}

}  // namespace linkcheck::checks
