#include "model/release/release_floor.hpp"

#include "model/compat/target.hpp"
#include "model/environment/path_hints.hpp"
#include "products/distributions.hpp"
#include "products/package_libraries.hpp"
#include "util/path.hpp"

#include <algorithm>

namespace linkcheck::release {
namespace {

using compat::Need;
using compat::Part;

// glibc's libnsl is a package of its own from RHEL 8 on.
bool is_always_there(std::string_view library) {
    return (products::is_part_of_libc(library) && !products::is_packaged_apart(library)) ||
           products::comes_with_a_driver(library);
}

// Collects the parts, and for each the libraries that it gets from outside them.
class FloorBuilder {
public:
    void add_part(std::string path, const elf::File& file, std::span<const elf::Symbol> imports = {}) {
        if (file.headers && files_.insert(&file).second) parts_.push_back({std::move(path), &file, imports});
    }

    void add_system_library(const elf::File& user, const load::Dependency& request) {
        if (request.kind != load::Dependency::Kind::interpreter) from_system_.emplace(&user, request.name);
    }

    compat::Floor finish() const {
        const auto is_shipped = [&](const Part& part, std::string_view library) {
            return part.file->dynamic.needs(library) && !from_system_.contains({part.file, library});
        };
        compat::Floor floor = compat::floor_of(parts_, is_shipped);
        for (const Part& part : parts_)
            for (const elf::Needed& needed : part.file->dynamic.needed)
                if (needed.kind == elf::Needed::Kind::library && !is_shipped(part, needed.name) &&
                    !is_always_there(needed.name))
                    floor.libraries.push_back({.kind = Need::Kind::library,
                                               .file = part.path,
                                               .target = part.file->headers->target,
                                               .name = needed.name});
        return floor;
    }

private:
    std::vector<Part> parts_;
    std::set<const elf::File*> files_;
    std::set<std::pair<const elf::File*, std::string_view>> from_system_;
};

// A file's own libraries must go along with it, however it finds them here. The toolchain's runtime does only if the
// file reaches it from `$ORIGIN`.
bool goes_along(const host::Machine& machine, const load::Process& process, std::size_t object) {
    const load::Dependency* request = process.first_request(object);
    if (object == process.subject) return true;
    if (request == nullptr || request->is_optional() || process.is_system(object) || !request->is_found()) return false;
    if (process.objects[object].stage != process.objects[process.subject].stage) return false;
    if (products::comes_with_a_driver(request->name)) return false;
    const std::string_view folder = util::directory_name(process.objects[object].path);
    if (std::ranges::any_of(process.default_directories,
                            [&](const std::string& usual) { return machine.same_file(usual, folder); }))
        return false;
    return !compat::is_base_library(request->name) || load::starts_at_origin(request->attempts.back().entry);
}

// A package may carry a build for each C library, and choose one at run time.
void mark_alternatives(const Release& release, compat::Floor& floor) {
    std::map<std::string, std::set<elf::Libc>> builds;
    const auto key_of = [&](const Need& need) { return environment::without_platform(release.inner(need.file)); };
    for (const Need& need : floor.needs)
        if (need.kind == Need::Kind::libc) builds[key_of(need)].insert(need.libc);
    for (Need& need : floor.needs) need.has_alternative = builds[key_of(need)].size() > 1;
}

}  // namespace

compat::Floor floor_of(const host::Machine& machine, const load::Process& process,
                       std::span<const elf::Symbol> imports) {
    FloorBuilder builder;
    for (std::size_t at = 0; at < process.objects.size(); ++at) {
        if (!goes_along(machine, process, at)) continue;
        const load::Object& object = process.objects[at];
        builder.add_part(machine.tidy(object.path), *object.file, imports);
        for (const load::Dependency& request : object.dependencies)
            if (!request.object || !goes_along(machine, process, *request.object))
                builder.add_system_library(*object.file, request);
    }
    return builder.finish();
}

compat::Floor floor_of(const Release& release, const Loads& loads) {
    if (release.kind == Release::Kind::file)
        return loads.processes().empty() ? compat::Floor{} : floor_of(loads.machine(), loads.processes().front(), {});
    FloorBuilder builder;
    for (const load::Process& process : loads.processes())
        for (std::size_t at = 0; at < process.objects.size(); ++at)
            if (loads.is_inside(process, at))
                builder.add_part(loads.machine().tidy(process.objects[at].path), *process.objects[at].file);
    // conda installs its own C++ runtime beside a package.
    const bool is_conda =
        release.kind == Release::Kind::package && release.package.format == archive::Package::Format::conda;
    const auto comes_with_it = [&](const std::string& library) {
        return is_conda && !products::is_part_of_libc(library) &&
               std::ranges::any_of(release.package.dependencies,
                                   [&](const std::string& name) { return products::may_hold(name, library); });
    };
    for (const Edge& edge : loads.edges())
        if (!loads.leads_inside(edge) && !comes_with_it(edge.request->name))
            builder.add_system_library(*edge.user().file, *edge.request);
    compat::Floor floor = builder.finish();
    // An image's loader is its own too.
    if (release.kind == Release::Kind::image)
        std::erase_if(floor.needs, [](const Need& need) { return need.kind != Need::Kind::isa_level; });
    mark_alternatives(release, floor);
    return floor;
}

}  // namespace linkcheck::release
