#include "model/load/search.hpp"

#include "model/load/candidate.hpp"
#include "model/load/tokens.hpp"
#include "util/parallel.hpp"
#include "util/path.hpp"
#include "util/text.hpp"

#include <elf.h>
#include <sys/stat.h>

#include <algorithm>
#include <ranges>
#include <set>

namespace linkcheck::load {
namespace {

bool is_supported_legacy_entry(const System& system, std::uint64_t bits) {
    constexpr std::uint64_t tls = 1ULL << 63U, x86_64 = 1U << 1U, avx512 = 1U << 2U, haswell = 1ULL << 50U;
    std::uint64_t supported = tls | x86_64;
    if (system.platform == "haswell") supported |= haswell | (system.cpu.isa_level >= 4 ? avx512 : 0);
    return bits == 0 || (!system.is_at_least(37) && (bits & ~supported) == 0);
}

}  // namespace

Search::Search(const host::Machine& machine, const elf::Reader& reader, const System& system, const Process& process)
    : machine_(machine), reader_(reader), system_(system), process_(process) {
    for (const std::string& directory : system.default_directories) defaults_.push_back({directory, ""});
    if (process.secure) return;
    std::string value = machine.variable("LD_LIBRARY_PATH").value_or("");
    if (!system.added_library_path.empty()) value += (value.empty() ? "" : ":") + system.added_library_path;
    if (system.libc == elf::Libc::glibc) {
        library_path_ = expand(value, ":;", 0);
        return;
    }
    for (const std::string_view entry : util::split(value, ":\n"))
        library_path_.push_back({machine.rooted(entry), std::string(entry)});
}

Search::Directories Search::expand(std::string_view list, std::string_view separators, std::size_t owner) const {
    const bool is_glibc = system_.libc == elf::Libc::glibc;
    Directories directories;
    if (list.empty() || (!is_glibc && !musl_accepts(list))) return directories;
    const TokenValues values = process_.tokens_of(owner);
    std::set<std::string> seen;
    for (const std::string_view entry :
         util::split(list, separators, is_glibc ? util::EmptyParts::keep : util::EmptyParts::drop)) {
        auto path = expand_tokens(entry, values);
        while (path && path->size() > 1 && path->ends_with('/')) path->pop_back();
        if (path && seen.insert(*path).second) directories.push_back({std::move(*path), std::string(entry)});
    }
    return directories;
}

// A RUNPATH, even an empty one, voids the same file's RPATH.
const Search::Directories& Search::own_directories(std::size_t object) {
    const auto [slot, is_new] = own_directories_.try_emplace(object);
    const Object& owner = process_.objects[object];
    if (is_new)
        slot->second = expand(owner.runpath ? *owner.runpath : owner.rpath.value_or(""),
                              system_.libc == elf::Libc::glibc ? ":" : ":\n", object);
    return slot->second;
}

const std::vector<std::string>& Search::subdirectories_in(const std::string& directory) {
    const auto status = machine_.status(directory.empty() ? "." : directory);
    const auto [slot, is_new] = subdirectories_.try_emplace(status ? status->id : host::FileId{});
    if (!is_new || !status) return slot->second;
    for (const std::string& name : system_.subdirectories)
        if (machine_.is_directory(util::join_path(directory, std::string_view(name).substr(0, name.find('/')))) &&
            machine_.is_directory(util::join_path(directory, name)))
            slot->second.push_back(name);
    return slot->second;
}

Outcome Search::open(const Dependency& request, Attempt& attempt) {
    const auto status = machine_.status(attempt.path);
    if (!status) {
        if (status.error() == std::errc::too_many_symbolic_link_levels) return Outcome::symlink_loop;
        if (status.error() == std::errc::permission_denied) return Outcome::no_permission;
        return machine_.read_link(attempt.path) ? Outcome::dangling_symlink : Outcome::absent;
    }
    if (status->type != host::FileType::regular) return Outcome::not_a_file;
    attempt.file = reader_.read(machine_, attempt.path).value_or(nullptr);
    if (attempt.file == nullptr) return Outcome::no_permission;
    if (process_.secure && request.kind == Dependency::Kind::preload && attempt.via != Via::path &&
        (status->mode & S_ISUID) == 0)
        return Outcome::not_setuid;
    const Outcome outcome = judge_candidate(system_, *attempt.file, process_.stages.size() > 1);
    if (outcome != Outcome::taken) return outcome;
    const auto [slot, is_new] = is_noexec_device_.try_emplace(status->id.device);
    if (is_new) slot->second = machine_.is_mounted_noexec(attempt.path);
    return slot->second ? Outcome::noexec_mount : Outcome::taken;
}

bool Search::try_path(Dependency& request, Attempt attempt) {
    attempt.outcome = open(request, attempt);
    attempt.ends_search = ends_search(system_, attempt.outcome);
    request.attempts.push_back(std::move(attempt));
    return request.attempts.back().outcome == Outcome::taken || request.attempts.back().ends_search;
}

bool Search::try_directories(Dependency& request, const Directories& directories, Via via, std::size_t owner) {
    for (const Directory& directory : directories) {
        const auto try_in = [&](std::string_view path) {
            return try_path(request, {util::join_path(path, request.name), via, owner, directory.entry});
        };
        for (const std::string& subdirectory : subdirectories_in(directory.path))
            if (try_in(util::join_path(directory.path, subdirectory))) return true;
        if (try_in(directory.path)) return true;
        // After an error other than "no such file", in a directory that exists, glibc gives up this list.
        if (request.attempts.back().outcome == Outcome::symlink_loop &&
            (!directory.path.starts_with('/') || machine_.is_directory(directory.path)))
            break;
    }
    return false;
}

void Search::index_library_path() {
    if (library_path_.size() < PathIndex::shortest_list) return;
    for (const Directory& directory : library_path_)
        library_index_.add(machine_, directory.path, !subdirectories_in(directory.path).empty());
}

bool Search::try_library_path(Dependency& request) {
    if (library_index_.empty()) return try_directories(request, library_path_, Via::library_path);
    Directories likely;
    for (const std::size_t place : library_index_.places_for(request.name)) likely.push_back(library_path_[place]);
    return try_directories(request, likely, Via::library_path);
}

// The cache yields one candidate: the best glibc-hwcaps entry, or else the first other one that suits the machine.
bool Search::try_cache(Dependency& request, bool skips_defaults) {
    std::string path;
    std::size_t best_rank = SIZE_MAX;
    for (const host::LdCache::Entry& entry : system_.cache.find(request.name)) {
        if (system_.cache_flags == 0) {
            const elf::File* file = reader_.read(machine_, machine_.rooted(entry.path)).value_or(nullptr);
            if (file != nullptr && file->headers && file->headers->target != system_.target) continue;
        } else if (entry.flags != system_.cache_flags && (entry.flags != 1 || system_.cache_flags != 3)) {
            continue;
        }
        const auto level = std::ranges::find(system_.hwcaps, entry.hwcaps_subdirectory);
        if (entry.hwcaps_subdirectory.empty() ? !is_supported_legacy_entry(system_, entry.legacy_hwcaps)
                                              : level == system_.hwcaps.end())
            continue;
        if (const auto rank = static_cast<std::size_t>(level - system_.hwcaps.begin()); rank < best_rank) {
            best_rank = rank;
            path = machine_.rooted(entry.path);
        }
    }
    const auto holds_it = [&](const std::string& directory) { return util::is_within(path, directory); };
    if (path.empty() || (skips_defaults && std::ranges::any_of(system_.default_directories, holds_it))) return false;
    return try_path(request, {path, Via::cache});
}

void Search::run_glibc(std::size_t requester, Dependency& request) {
    const Object& asker = process_.objects[requester];
    if (!asker.runpath) {
        const auto try_rpath = [&](std::size_t owner) {
            return !process_.objects[owner].runpath &&
                   try_directories(request, own_directories(owner), Via::rpath, owner);
        };
        // The chain of loaders stays within one dlopen, and always ends at the program.
        for (std::size_t owner = requester; owner != 0;) {
            if (try_rpath(owner)) return;
            const Dependency* first = process_.first_request(owner);
            const bool was_opened = first != nullptr && (first->kind == Dependency::Kind::opened ||
                                                         first->kind == Dependency::Kind::companion);
            owner = was_opened ? 0 : process_.objects[owner].loader.value_or(0);
        }
        if (try_rpath(0)) return;
    }
    if (try_library_path(request)) return;
    if (asker.runpath && try_directories(request, own_directories(requester), Via::runpath, requester)) return;
    const bool skips_defaults = (asker.file->dynamic.flags_1 & DF_1_NODEFLIB) != 0;
    const bool is_secure_preload = process_.secure && request.kind == Dependency::Kind::preload;
    if (!is_secure_preload && try_cache(request, skips_defaults)) return;
    if (!skips_defaults) try_directories(request, defaults_, Via::default_directory);
}

void Search::run_musl(std::size_t requester, Dependency& request) {
    if (try_library_path(request)) return;
    // The chain of requesters ends at a preload, and dlopen asks as the program.
    std::size_t owner = request.kind == Dependency::Kind::companion ? 0 : requester;
    for (const Dependency* step = &request; step != nullptr && step->kind != Dependency::Kind::preload;) {
        const Object& object = process_.objects[owner];
        if (try_directories(request, own_directories(owner), object.runpath ? Via::runpath : Via::rpath, owner)) return;
        step = process_.first_request(owner);
        owner = object.loader.value_or(0);
    }
    try_directories(request, defaults_, Via::default_directory);
}

void Search::read_ahead(std::size_t requester, std::span<const std::string_view> names) {
    constexpr std::size_t worth_threads = 8, most_directories = 4;
    if (names.size() < worth_threads) return;
    const Directories& directories = own_directories(requester);
    util::parallel_for(directories.empty() ? 0 : names.size(), [&](std::size_t at) {
        for (const Directory& directory : directories | std::views::take(most_directories))
            if (reader_.read(machine_, util::join_path(directory.path, names[at]))) return;
    });
}

void Search::run(std::size_t requester, Dependency& request, bool as_typed) {
    const bool is_glibc = system_.libc == elf::Libc::glibc;
    const TokenValues values = process_.tokens_of(requester);
    const std::optional<std::string> path = as_typed   ? request.name
                                            : is_glibc ? expand_tokens(request.name, values)
                                                       : machine_.rooted(request.name);
    if (!path) return;
    if (path->contains('/'))
        try_path(request, {*path, Via::path});
    else if (is_glibc)
        run_glibc(requester, request);
    else
        run_musl(requester, request);
}

}  // namespace linkcheck::load
