#include "checks/cures/load_cures.hpp"

#include "checks/cures/file_edits.hpp"
#include "model/environment/copies.hpp"
#include "model/link/run_time.hpp"
#include "model/load/loader.hpp"
#include "products/distributions.hpp"
#include "products/stub.hpp"
#include "util/path.hpp"
#include "util/shell.hpp"
#include "util/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace linkcheck::checks {
namespace {

using load::Dependency;

constexpr std::size_t most_copies_tried = 4;

Fix remove_from(const host::Machine& machine, const std::string& variable, std::string_view separators,
                std::string_view entry) {
    const std::string value = machine.variable(variable).value_or("");
    fix::ShortenList action{variable, std::string(entry)};
    for (const std::string_view part : util::split(value, separators))
        if (util::normal_path(part) != util::normal_path(entry)) action.kept.emplace_back(part);
    return fix::doing(std::move(action));
}

// A RUNPATH serves only the output's own dependencies; an RPATH serves theirs too.
Fix linking_with_run_path(const link::Job& job, const std::string& directory, bool is_for_libraries) {
    link::Words options{"-rpath", directory};
    if (is_for_libraries && link::output_search_tag(job) == "RUNPATH") options.emplace_back("--disable-new-dtags");
    const link::Words flags = job.command.for_linker(options);
    return fix::doing(
        fix::AddArguments{flags, job.rpath.empty() ? fix::AddArguments::Place::end : fix::AddArguments::Place::start});
}

// Relative to the file, if the two are in one tree that may move as a whole.
std::string entry_for(const host::Machine& machine, std::string_view real_path, const std::string& directory) {
    const std::string way =
        util::relative_path(machine.resolve(directory).value_or(directory), util::directory_name(real_path));
    if (way == ".") return "$ORIGIN";
    return way.starts_with("../../../") ? machine.unrooted(directory) : "$ORIGIN/" + way;
}

// An exported preload goes into every program that the shell starts. So it must load by itself, and also where a
// program has brought the system's copy of one of its libraries first.
bool suits_any_program(const Context& context, const std::string& path) {
    const load::Process alone = load::simulate(context.machine, *context.reader, {.path = path}, *context.bindings);
    if (!alone.has_every_library() || !std::ranges::all_of(alone.unresolved, &load::Reference::lazy)) return false;
    for (const load::Object& object : alone.objects)
        for (const elf::VersionNeed& need : object.file->dynamic.version_needs)
            for (const std::string& directory : alone.default_directories)
                if (const elf::File* systems = context.file(util::join_path(directory, need.file));
                    systems != nullptr && need.file != alone.objects.front().name() && systems->is_shared_library() &&
                    systems->headers->target == object.file->headers->target &&
                    !systems->dynamic.defines_version(need.version))
                    return false;
    return true;
}

}  // namespace

std::vector<std::string> files_near(const LoadCase& load, std::size_t requester,
                                    const std::function<bool(std::string_view)>& wanted) {
    if (!load.context.investigate) return {};
    const load::Process& process = load.process;
    const host::Machine& machine = load.context.machine;
    std::vector<std::string> near;
    const auto add = [&](std::string_view path) { util::add_once(near, machine.tidy(util::directory_name(path))); };
    // The copies that a link read are the ones that its output is built for.
    std::vector<std::string> linked;
    const auto inputs = load.maker ? std::span(load.maker->libraries) : std::span<const link::Library>{};
    for (const link::Library& library : inputs)
        if (const std::string path = util::join_path(util::directory_name(library.path), library.name);
            wanted(library.name) && machine.exists(path))
            util::add_once(linked, machine.tidy(path));
    if (!linked.empty()) return linked;

    // First where the file's own search path leads, as that is the copy that it was built with.
    std::vector<std::string> gone;
    for (const std::string& directory : process.run_path_of(requester))
        if (machine.is_directory(directory))
            add(directory + "/.");
        else
            gone.push_back(directory + "/.");
    for (const link::Library& library : inputs) add(library.path);
    for (const std::size_t object : {requester, process.subject, std::size_t{0}}) {
        add(process.objects[object].path);
        add(machine.resolve(process.objects[object].path).value_or(process.objects[object].path));
    }
    for (const std::size_t object : process.order)
        if (!process.is_system(object)) add(process.objects[object].path);
    // What lies around a folder that is gone is more likely the build tree than the file's own library.
    std::ranges::for_each(gone, add);
    return environment::find_copies(machine, near, wanted);
}

bool is_usable(const LoadCase& load, const std::string& path) {
    const elf::File* file = load.context.file(path);
    if (file == nullptr || !file->is_shared_library() || file->headers->target != load.file(0).headers->target)
        return false;
    if ((file->libc() != elf::Libc::unknown && file->libc() != load.process.libc) || products::stub_evidence(*file))
        return false;
    // A directory with another C library, such as a compiler's sysroot, breaks every program that searches it.
    const elf::File* libc_beside = load.context.file(util::join_path(util::directory_name(path), "libc.so.6"));
    const auto libc = load.process.find_loaded("libc.so.6");
    if (libc_beside == nullptr) return true;
    return libc ? libc_beside == &load.file(*libc)
                : environment::is_standard_directory(load.context.machine, util::directory_name(path));
}

std::vector<std::string> other_copies(const LoadCase& load, std::size_t requester, std::string_view name,
                                      const Suits& suits) {
    const std::string_view file_name = util::base_name(name);
    if (products::is_part_of_libc(file_name) && !products::is_packaged_apart(file_name)) return {};
    std::vector<std::string> copies;
    std::vector<const elf::File*> seen;
    for (std::string& path : files_near(load, requester, [&](std::string_view found) { return found == file_name; })) {
        const elf::File* file = load.context.file(path);
        if (std::ranges::contains(seen, file) || !is_usable(load, path) || !suits(*file)) continue;
        seen.push_back(file);
        copies.push_back(std::move(path));
        if (copies.size() == most_copies_tried) break;
    }
    return copies;
}

Fix add_to_library_path(const LoadCase& load, const std::string& directory) {
    return fix::extending(load.context.machine, "LD_LIBRARY_PATH", load.context.machine.unrooted(directory));
}

Fix add_to_preloads(const LoadCase& load, const std::string& path) {
    const Context& context = load.context;
    if (context.investigate && fix::fits_in_list(path, "LD_PRELOAD") && !suits_any_program(context, path))
        return fix::advice(
            fmt::format("name `{}` in `LD_PRELOAD` for this program alone; exported, it would break others",
                        context.machine.unrooted(path)));
    return fix::extending(context.machine, "LD_PRELOAD", context.machine.unrooted(path));
}

std::optional<Fix> add_to_search_paths(const LoadCase& load, std::span<const std::size_t> objects,
                                       const std::string& directory) {
    if (!fix::fits_in_list(directory, "RUNPATH")) return std::nullopt;
    if (load.maker) return linking_with_run_path(load.maker->job, directory, std::ranges::max(objects) > 0);
    const host::Machine& machine = load.context.machine;
    Fix fix;
    bool can_patch = !load.process.secure;  // it would lose its privileges
    for (const std::size_t index : objects) {
        const load::Object& object = load.process.objects[index];
        const std::string real_path = machine.resolve(object.path).value_or(object.path);
        const auto access = access_for_edit(load.context, real_path);
        if (!access) return std::nullopt;
        can_patch &= !access->lacks_tool && (load.context.edits_files || !object.file->headers->sections().empty());
        fix.actions.emplace_back(fix::SetRunPath{
            real_path, load.process.secure ? machine.unrooted(directory) : entry_for(machine, real_path, directory),
            object.runpath.value_or(object.rpath.value_or("")), object.rpath && !object.runpath, *access});
    }
    const std::string& entry = fix.find<fix::SetRunPath>()->added;
    const std::string who =
        objects.size() == 1 ? fmt::format("`{}`", load.name(objects.front())) : "the files that need it";
    if (!can_patch) return fix::advice(fmt::format("link {} with `{}`", who, util::shell_quote("-Wl,-rpath," + entry)));
    fix.gist = fmt::format("add `{}` to the search path of {}", entry, who);
    return fix;
}

void offer_dropping_run_path(const std::string& entry, Finding& finding) {
    for (const std::string& spelling : {"-Wl,-rpath," + entry, "-Wl,-rpath=" + entry, "-rpath=" + entry})
        finding.fixes.push_back(
            fix::doing(fix::ReplaceArgument{spelling}, fmt::format("take `{}` off the run path", entry)));
}

void offer_way_around(const LoadCase& load, std::size_t requester, const Dependency& request,
                      std::span<const std::string> copies, Finding& finding) {
    const host::Machine& machine = load.context.machine;
    if (request.kind == Dependency::Kind::preload) {
        if (machine.variable("LD_PRELOAD").value_or("").contains(request.name))
            finding.fixes.push_back(remove_from(machine, "LD_PRELOAD", " :", request.name));
        return;
    }
    const load::Via via = request.attempts.empty() ? load::Via::loaded : request.attempts.back().via;
    if (via == load::Via::library_path && (request.is_found() || request.is_stopped()))
        finding.fixes.push_back(remove_from(machine, "LD_LIBRARY_PATH", ":;", request.attempts.back().entry));
    if (load.maker && (via == load::Via::rpath || via == load::Via::runpath) && request.attempts.back().via_owner == 0)
        offer_dropping_run_path(request.attempts.back().entry, finding);
    if (request.kind == Dependency::Kind::opened || request.name.contains('/')) return;
    for (const std::string& copy : copies) {
        const std::string directory(util::directory_name(copy));
        finding.fixes.push_back(add_to_library_path(load, directory));
        if (via == load::Via::rpath) finding.fixes.push_back(add_to_preloads(load, copy));
        if (via == load::Via::library_path) continue;
        if (auto fix = add_to_search_paths(load, {&requester, 1}, directory); fix && fix->is_replayable())
            finding.fixes.push_back(std::move(*fix));
    }
}

void offer_other_copy(const LoadCase& load, std::size_t library, std::size_t user, std::span<const std::string> copies,
                      Finding& finding) {
    const load::Process& process = load.process;
    const Dependency* request = process.first_request(library);
    if (request == nullptr) return;
    const std::size_t stage = process.objects[library].stage;
    if (stage < process.objects[user].stage && request->kind != Dependency::Kind::preload && !copies.empty())
        finding.evidence.push_back(fmt::format(
            "it was loaded earlier ({}), and a process holds one library of each name", load.chain(library)));
    if (request->kind != Dependency::Kind::opened) finding.evidence.push_back(load.why_loaded(library));
    if (!load.context.investigate) return;
    offer_way_around(load, *process.objects[library].loader, *request, copies, finding);
    if (stage < process.objects[user].stage && !copies.empty())
        finding.fixes.push_back(add_to_preloads(load, copies.front()));
}

}  // namespace linkcheck::checks
