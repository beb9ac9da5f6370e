#include "model/load/graph.hpp"

#include "util/path.hpp"
#include "util/text.hpp"

#include <algorithm>

namespace linkcheck::load {

std::size_t Graph::add_object(std::string path, const elf::File& file, std::optional<std::size_t> loader) {
    const std::size_t index = process_.objects.size();
    Object object{.path = std::move(path), .file = &file, .loader = loader, .stage = stage_};
    object.id = machine_.status(object.path).value_or(host::FileStatus{}).id;
    // The kernel gives the program's path with symlinks followed. A library's is as it was opened.
    const bool is_program = index == 0 && file.is_program();
    const std::string opened = machine_.absolute(object.path);
    object.origin = util::directory_name(is_program ? machine_.resolve(opened).value_or(opened) : opened);
    object.rpath = file.dynamic.rpath;
    object.runpath = file.dynamic.runpath;
    if (const auto& changed = machine_.overlay().search_paths; !changed.empty())
        if (const auto found = changed.find(machine_.resolve(object.path).value_or("")); found != changed.end())
            (object.rpath && !object.runpath ? object.rpath : object.runpath) =
                found->second.empty() ? std::nullopt : std::optional(found->second);

    if (!is_program && object.id != host::FileId{}) by_inode_.try_emplace(object.id, index);
    if (system_.libc == elf::Libc::glibc) {
        if (!is_program && object.path.contains('/')) process_.by_name.try_emplace(object.path, index);
        if (!file.dynamic.soname.empty()) process_.by_name.try_emplace(file.dynamic.soname, index);
    }
    process_.objects.push_back(std::move(object));
    process_.order.push_back(index);
    has_requested_.push_back(false);
    return index;
}

void Graph::add_interpreter() {
    if (system_.loader == nullptr) return;
    if (!process_.objects.empty() && process_.objects.front().file == system_.loader) {
        process_.interpreter = 0;
        return;
    }
    process_.interpreter = add_object(system_.loader_path, *system_.loader, std::nullopt);
    if (process_.interpreter != 0) process_.order.pop_back();  // it takes its place when it is first needed
}

std::optional<std::size_t> Graph::find_loaded(std::string_view name) const {
    const bool names_musl =
        system_.libc == elf::Libc::musl &&
        util::starts_with_any(name, {"libc.", "libpthread.", "librt.", "libm.", "libdl.", "libutil.", "libxnet."});
    return names_musl ? process_.interpreter : process_.find_loaded(name);
}

std::optional<std::size_t> Graph::resolve(Search& search, std::size_t requester, Dependency request, bool as_typed) {
    if (!find_loaded(request.name)) search.run(requester, request, as_typed);
    return accept(requester, std::move(request));
}

std::optional<std::size_t> Graph::accept(std::size_t requester, Dependency request) {
    if (request.is_found()) {
        const Attempt& hit = request.attempts.back();
        const auto same = by_inode_.find(machine_.status(hit.path)->id);
        request.object = same != by_inode_.end() ? same->second : add_object(hit.path, *hit.file, requester);
        request.via = hit.via;
        request.via_owner = hit.via_owner;
        // glibc remembers a name with its tokens expanded; musl remembers only names that it searched for.
        if (!request.name.contains(system_.libc == elf::Libc::glibc ? '$' : '/'))
            process_.by_name.try_emplace(request.name, *request.object);
    } else if (request.attempts.empty()) {
        request.object = find_loaded(request.name);
        request.via = Via::loaded;
    }
    const std::optional<std::size_t> object = request.object;
    if (object && object == process_.interpreter && object != 0) {
        request.via = Via::interpreter;
        if (!process_.objects[*object].loader) {
            process_.objects[*object].loader = requester;
            process_.order.push_back(*object);
        }
    }
    process_.objects[requester].dependencies.push_back(std::move(request));
    return object;
}

void Graph::request_needed(Search& search, std::size_t object) {
    has_requested_[object] = true;
    const std::vector<elf::Needed>& needs = process_.objects[object].file->dynamic.needed;
    process_.objects[object].dependencies.reserve(needs.size() + 1);
    std::vector<std::string_view> unloaded;
    for (const elf::Needed& needed : needs)
        if (!find_loaded(needed.name)) unloaded.emplace_back(needed.name);
    search.read_ahead(object, unloaded);
    for (const elf::Needed& needed : needs) {
        using enum elf::Needed::Kind;
        if (needed.kind != library && system_.libc == elf::Libc::musl) continue;
        const Dependency::Kind kind = needed.kind == library  ? Dependency::Kind::needed
                                      : needed.kind == filter ? Dependency::Kind::filter
                                                              : Dependency::Kind::auxiliary;
        resolve(search, object, {.name = needed.name, .kind = kind});
    }
}

std::vector<std::size_t> Graph::load_dependencies(Search& search, std::vector<std::size_t> roots) {
    std::vector<std::size_t>& scope = roots;
    std::vector<std::size_t> queue = scope;
    std::vector<bool> is_in_scope(process_.objects.size());
    for (const std::size_t root : roots) is_in_scope[root] = true;
    for (std::size_t next = 0; next < queue.size(); ++next) {
        const std::size_t object = queue[next];
        if (!has_requested_[object]) request_needed(search, object);
        is_in_scope.resize(process_.objects.size());
        std::size_t filters = 0;
        for (const Dependency& dependency : process_.objects[object].dependencies) {
            if (!dependency.object) continue;
            const std::size_t library = *dependency.object;
            if (dependency.kind == Dependency::Kind::needed && !is_in_scope[library]) {
                scope.push_back(library);
                queue.push_back(library);
                is_in_scope[library] = true;
            } else if (dependency.kind == Dependency::Kind::filter || dependency.kind == Dependency::Kind::auxiliary) {
                // The target moves ahead of its filter, and its own needs are the next to be loaded.
                if (std::ranges::find(scope, library) <= std::ranges::find(scope, object)) continue;
                std::erase(scope, library);
                scope.insert(std::ranges::find(scope, object), library);
                queue.insert(queue.begin() + static_cast<std::ptrdiff_t>(next + ++filters), library);
                is_in_scope[library] = true;
            }
        }
    }
    return roots;
}

}  // namespace linkcheck::load
