#include "checks/files/file_findings.hpp"
#include "checks/load_steps.hpp"
#include "util/path.hpp"

#include <elf.h>
#include <fmt/format.h>

namespace linkcheck::checks {
namespace {

const elf::Target& own_target() {
    static const elf::Target target{.is_64_bit = sizeof(void*) == 8,
                                    .big_endian = std::endian::native == std::endian::big,
#if defined(__aarch64__)
                                    .machine = 183
#elif defined(__powerpc64__)
                                    .machine = EM_PPC64
#else
                                    .machine = EM_X86_64
#endif
    };
    return target;
}

Finding foreign_architecture(const LoadCase& load) {
    const bool has_sysroot = !load.context.machine.sysroot().empty();
    const elf::Target& target = load.file(0).headers->target;
    Finding finding = arch_mismatch(load.context, load.path(0), target, own_target(), "this machine is");
    if (has_sysroot)
        finding.summary =
            fmt::format("`{}` is built for {}, which the sysroot has no loader for", finding.file, describe(target));
    else
        finding.fixes.push_back(fix::advice(
            "to check it for the machine that it is meant for, name that machine's files with `--sysroot`"));
    return finding;
}

// The kernel starts it as a static program, with nothing bound.
Finding names_no_loader(const LoadCase& load) {
    const std::string library(load.file(0).dynamic.needed.front().name);
    return {.code = Code::interpreter_not_found,
            .summary = fmt::format("`{}` needs `{}`, but names no loader", load.path(0), library),
            .file = load.path(0),
            .evidence = {"it crashes at its first use of a library",
                         "that comes of `-static` with a later `-Bdynamic`, or of `ld` without `-dynamic-linker`"},
            .fixes = {fix::advice("link it again through the compiler, either wholly static or without `-static`")},
            .subjects = {library}};
}

}  // namespace

// The program or bare library must itself be loadable, and have a loader, before anything else matters.
Findings check_first_object(const LoadCase& load) {
    const load::Process& process = load.process;
    const elf::File& file = load.file(0);
    const std::string name(util::base_name(process.objects[0].path));
    if (file.identity.format == elf::Format::script && util::library_stem(name) == name) return {about_script(load)};
    if (process.first_outcome != load::Outcome::taken)
        return {
            rejected_file(load, {.path = process.objects[0].path, .outcome = process.first_outcome, .file = &file}, 0)};
    const elf::Target& target = file.headers->target;
    const bool kernel_runs_it =
        target == own_target() || (target.machine == EM_386 && own_target().machine == EM_X86_64);
    const bool is_here = load.context.machine.sysroot().empty();
    if (process.has_loader) {
        // A loader for another architecture means an emulator, or a multiarch system.
        if (!kernel_runs_it && is_here && !process.interpreter) return {foreign_architecture(load)};
        if (process.has_program && !process.interpreter && !file.dynamic.needed.empty()) return {names_no_loader(load)};
        return {};
    }
    if (process.has_program && (kernel_runs_it || !is_here))
        return {interpreter_not_found(load, process.objects[0].dependencies.front())};
    if (target != own_target()) return {foreign_architecture(load)};
    if (file.libc() == elf::Libc::unknown || (!is_here && process.stages.front().complete)) return {};
    if (file.libc() == elf::Libc::glibc && !is_here &&
        !load.context.machine.exists(load.context.machine.rooted("/lib/ld-musl-x86_64.so.1")))
        return {};  // a partial sysroot: the searches say what it lacks
    const bool has_glibc = file.libc() != elf::Libc::glibc;
    return {{.code = Code::libc_mismatch,
             .summary = fmt::format("`{}` is built for {}, but this system has {}", load.path(0), describe(file.libc()),
                                    has_glibc ? "glibc" : "musl"),
             .file = load.path(0),
             .fixes = {fix::advice(fmt::format("use a build for {}", has_glibc ? "glibc (a manylinux wheel)"
                                                                               : "musl (a musllinux wheel)"))}}};
}

}  // namespace linkcheck::checks
