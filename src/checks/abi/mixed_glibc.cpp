#include "checks/cures/load_cures.hpp"
#include "checks/load_steps.hpp"
#include "checks/symptoms/origins.hpp"
#include "model/load/glibc_release.hpp"
#include "products/distributions.hpp"
#include "util/path.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace linkcheck::checks {

// Its parts use each other's private symbols, which change with every build.
Findings check_private_glibc(const LoadCase& load) {
    const load::Process& process = load.process;
    const auto is_part = [&](std::size_t object) { return products::is_part_of_libc(load.name(object)); };
    std::vector<std::string> lacking;
    for (const load::Reference& reference : process.unresolved)
        if (reference.version == "GLIBC_PRIVATE") lacking.emplace_back(reference.symbol.name);
    for (const load::MissingVersion& missing : process.missing_versions)
        if (missing.fatal && is_part(missing.requester)) lacking.emplace_back(missing.need->version);
    if (lacking.empty()) return {};
    const auto stranger = std::ranges::find_if(process.order, [&](std::size_t object) {
        return object != 0 && is_part(object) && !process.is_system(object);
    });
    if (stranger == process.order.end()) return {};

    Finding finding{.code = Code::libc_mismatch,
                    .evidence = {fmt::format("so `{}` is missing", lacking.front())},
                    .subjects = lacking,
                    .needed_by = load.path(0)};
    offer_other_copy(load, *stranger, *stranger, {}, finding);
    blame_second_glibc(load.path(*stranger), finding);
    return {finding};
}

// glibc's loader and C library share private structures that no symbol version describes.
Findings check_glibc_parts(const LoadCase& load) {
    const load::Process& process = load.process;
    const auto libc = process.find_loaded("libc.so.6");
    if (!libc || !process.has_program || !process.interpreter || process.glibc_minor == 0) return {};
    const auto directory_of = [&](std::size_t object) {
        return std::string(
            util::directory_name(load.context.machine.resolve(process.objects[object].path).value_or("")));
    };
    const bool is_pair = process.is_system(*libc) && load.context.machine.sysroot().empty()
                             ? directory_of(*libc) == directory_of(*process.interpreter)
                             : process.is_system(*libc);
    const int minor = is_pair ? 0 : load::glibc_minor_in(load.file(*libc).bytes);
    if (minor == 0 || minor == process.glibc_minor) return {};

    Finding finding{.code = Code::libc_mismatch,
                    .confidence = Confidence::likely,
                    .file = load.path(*libc),
                    .needed_by = load.path(0)};
    finding.summary = fmt::format("`{}` is from glibc 2.{}, but the loader `{}` is from 2.{}", finding.file, minor,
                                  load.path(*process.interpreter), process.glibc_minor);
    finding.evidence.emplace_back("the two must be from one release; the program otherwise crashes as it starts");
    offer_other_copy(load, *libc, *libc, {}, finding);
    finding.fixes.push_back(
        fix::advice("to use another glibc, link with its loader too: `-Wl,--dynamic-linker` and `-Wl,-rpath`"));
    return {finding};
}

}  // namespace linkcheck::checks
