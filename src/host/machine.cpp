#include "host/machine.hpp"

#include "host/descriptor.hpp"
#include "host/saved_variables.hpp"
#include "host/shortage.hpp"
#include "host/temporary_folder.hpp"
#include "util/memo.hpp"
#include "util/parallel.hpp"
#include "util/path.hpp"
#include "util/text.hpp"

#include <dirent.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>

namespace linkcheck::host {
namespace {

FileType type_of(unsigned mode) {
    if (S_ISREG(mode)) return FileType::regular;
    if (S_ISDIR(mode)) return FileType::directory;
    return S_ISLNK(mode) ? FileType::symlink : FileType::special;
}

std::vector<DirectoryEntry> read_directory(const std::string& path) {
    std::vector<DirectoryEntry> entries;
    const std::unique_ptr<DIR, int (*)(DIR*)> directory(opendir(path.c_str()), closedir);
    if (!directory) throw_if_shortage(errno, "list", path);
    while (const dirent* entry = directory ? readdir(directory.get()) : nullptr) {
        const std::string_view name = entry->d_name;
        if (name == "." || name == "..") continue;
        struct stat status{};
        status.st_mode = DTTOIF(entry->d_type);
        // Network file systems often leave the type out.
        if (entry->d_type == DT_UNKNOWN) fstatat(dirfd(directory.get()), entry->d_name, &status, AT_SYMLINK_NOFOLLOW);
        entries.push_back({std::string(name), type_of(status.st_mode)});
    }
    std::ranges::sort(entries, {}, &DirectoryEntry::name);
    return entries;
}

// Nothing relative is found in one that has been deleted, so a path that leads nowhere stands for it.
std::string working_directory() {
    std::array<char, PATH_MAX> buffer{};
    if (getcwd(buffer.data(), buffer.size()) != nullptr) return buffer.data();
    return errno == ENOENT ? "/(deleted directory)" : "/proc/self/cwd";
}

}  // namespace

bool is_working_directory_deleted() {
    std::array<char, PATH_MAX> buffer{};
    return getcwd(buffer.data(), buffer.size()) == nullptr && errno == ENOENT;
}

Environment user_environment() {
    Environment environment;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        std::string_view text = *entry;
        if (text.starts_with(saved_variable_prefix)) text.remove_prefix(saved_variable_prefix.size());
        const std::size_t equals = text.find('=');
        if (equals != std::string_view::npos)
            environment[std::string(text.substr(0, equals))] = text.substr(equals + 1);
    }
    return environment;
}

struct Machine::State {
    Environment environment;
    std::string sysroot;
    std::string directory;
    Overlay overlay;
};

// Keyed by the paths that the kernel is given, so they hold under every overlay.
struct Machine::Caches {
    util::Memo<std::expected<FileStatus, std::errc>> statuses;
    util::Memo<std::optional<std::string>> link_targets;
    util::Memo<std::vector<DirectoryEntry>> listings;
    bool is_imagined = false;  // then `statuses` holds all that exists

    const std::expected<FileStatus, std::errc>& status(const std::string& path) const {
        return statuses.get(path, [&]() -> std::expected<FileStatus, std::errc> {
            if (is_imagined) return std::unexpected(std::errc::no_such_file_or_directory);
            struct stat raw{};
            if (stat(path.c_str(), &raw) != 0) return std::unexpected(unless_shortage(errno, "find", path));
            return FileStatus{type_of(raw.st_mode),
                              {raw.st_dev, raw.st_ino},
                              static_cast<std::uint64_t>(raw.st_size),
                              raw.st_mode,
                              raw.st_uid,
                              raw.st_gid};
        });
    }
};

Machine::Machine(Environment environment, std::string_view sysroot) : caches_(std::make_shared<Caches>()) {
    const auto state = std::make_shared<State>(std::move(environment), "", working_directory());
    state_ = state;
    if (sysroot.empty()) return;
    const std::string root = resolve(sysroot).value_or(absolute(sysroot));
    if (root != "/") state->sysroot = root;
}

Machine Machine::holding_only(std::span<const std::string> paths) {
    Machine machine = Machine({}).in_directory("/");
    machine.caches_ = std::make_shared<Caches>();
    machine.caches_->is_imagined = true;
    std::uint64_t inode = 0;
    for (std::string_view path : paths)
        for (FileType type = FileType::regular;; type = FileType::directory, path = util::directory_name(path)) {
            machine.caches_->statuses.get(std::string(path), [&] { return FileStatus{type, {0, ++inode}}; });
            if (path == "/") break;
        }
    return machine;
}

Machine Machine::with(const Overlay& change) const {
    const auto state = std::make_shared<State>(*state_);
    Overlay located = change;
    located.symlinks.clear();
    auto links = change.symlinks;
    // To a reader, a copy is as good as a symlink.
    for (const auto& [copy, original] : change.copies) links[copy] = unrooted(original);
    for (const auto& [link, target] : links) {
        const std::string_view parent = util::directory_name(link);
        located.symlinks[util::join_path(resolve(parent).value_or(absolute(parent)), util::base_name(link))] = target;
    }
    state->overlay.add(located);
    for (const auto& [name, value] : change.environment) {
        if (value)
            state->environment[name] = *value;
        else
            state->environment.erase(name);
    }
    Machine changed = *this;
    changed.state_ = state;
    return changed;
}

Machine Machine::in_directory(std::string_view directory) const {
    const auto state = std::make_shared<State>(*state_);
    state->directory = resolve(directory).value_or(absolute(directory));
    Machine moved = *this;
    moved.state_ = state;
    return moved;
}

const Overlay& Machine::overlay() const {
    return state_->overlay;
}
const std::string& Machine::directory() const {
    return state_->directory;
}
const std::string& Machine::sysroot() const {
    return state_->sysroot;
}
const Environment& Machine::environment() const {
    return state_->environment;
}

std::optional<std::string> Machine::variable(std::string_view name) const {
    const auto found = environment().find(name);
    return found == environment().end() ? std::nullopt : std::optional(found->second);
}

std::string Machine::rooted(std::string_view path) const {
    return path.starts_with('/') ? sysroot() + std::string(path) : std::string(path);
}

std::string Machine::unrooted(std::string_view path) const {
    if (!util::is_within(path, sysroot())) return std::string(path);
    return path == sysroot() ? "/" : std::string(path.substr(sysroot().size()));
}

std::string Machine::absolute(std::string_view path) const {
    return util::join_path(directory(), path);
}

std::string Machine::tidy(std::string_view path) const {
    const std::string full = absolute(path);
    std::string normal = util::normal_path(full);
    const std::size_t last_step_up = (full + '/').rfind("/../");
    if (last_step_up == std::string::npos) return normal;
    const std::string head = full.substr(0, last_step_up + 3);
    const auto real_head = resolve(head);
    if (!real_head || same_file(head, util::normal_path(head))) return normal;
    return util::normal_path(*real_head + full.substr(head.size()));
}

std::optional<std::string> Machine::link_target(const std::string& resolved_path) const {
    if (const auto added = overlay().symlinks.find(resolved_path); added != overlay().symlinks.end())
        return added->second;
    if (caches_->is_imagined) return std::nullopt;
    return caches_->link_targets.get(resolved_path, [&]() -> std::optional<std::string> {
        std::array<char, PATH_MAX> buffer;
        const ssize_t length = readlink(resolved_path.c_str(), buffer.data(), buffer.size());
        if (length < 0) return std::nullopt;
        return std::string(buffer.data(), static_cast<std::size_t>(length));
    });
}

std::expected<std::string, std::errc> Machine::resolve(std::string_view path) const {
    constexpr int kernel_symlink_limit = 40;
    if (path.empty() || path.contains('\0')) return std::unexpected(std::errc::no_such_file_or_directory);
    if (path.size() >= PATH_MAX) return std::unexpected(std::errc::filename_too_long);
    std::string done = "/";
    std::string rest = absolute(path);
    for (int links = 0; !rest.empty();) {
        const std::size_t slash = rest.find('/');
        const std::string part = rest.substr(0, slash);
        rest.erase(0, slash == std::string::npos ? slash : slash + 1);
        if (part.empty() || part == ".") continue;
        if (part == "..") {
            const auto& left = caches_->status(done);
            if (!left) return std::unexpected(left.error());
            if (left->type != FileType::directory) return std::unexpected(std::errc::not_a_directory);
            if (done != sysroot()) done = std::string(util::directory_name(done));
            continue;
        }
        std::string next = util::join_path(done, part);
        if (const auto target = link_target(next)) {
            if (++links > kernel_symlink_limit) return std::unexpected(std::errc::too_many_symbolic_link_levels);
            if (target->starts_with('/')) done = util::is_within(done, sysroot()) ? sysroot() : "/";
            rest = *target + '/' + rest;
        } else {
            done = std::move(next);
        }
    }
    if (const auto& found = caches_->status(done); !found) return std::unexpected(found.error());
    return done;
}

std::expected<std::string, std::errc> Machine::locate(std::string_view path) const {
    const bool kernel_sees_the_same = sysroot().empty() && overlay().symlinks.empty() && !caches_->is_imagined;
    if (kernel_sees_the_same && !path.empty() && !path.contains('\0')) return absolute(path);
    return resolve(path);
}

std::expected<FileStatus, std::errc> Machine::status(std::string_view path) const {
    return locate(path).and_then([&](const std::string& located) { return caches_->status(located); });
}

bool Machine::exists(std::string_view path) const {
    return status(path).has_value();
}

bool Machine::is_file(std::string_view path) const {
    return status(path).value_or(FileStatus{}).type == FileType::regular;
}

bool Machine::is_directory(std::string_view path) const {
    return status(path).value_or(FileStatus{}).type == FileType::directory;
}

bool Machine::same_file(std::string_view left, std::string_view right) const {
    const auto a = status(left);
    const auto b = status(right);
    return a && b && a->id == b->id;
}

std::optional<std::string> Machine::read_link(std::string_view path) const {
    const auto parent = locate(util::directory_name(path));
    return parent ? link_target(util::join_path(*parent, util::base_name(path))) : std::nullopt;
}

const std::vector<DirectoryEntry>& Machine::list(std::string_view directory) const {
    const std::string located = locate(directory).value_or("");
    return caches_->listings.get(located, [&] { return read_directory(located); });
}

void Machine::list_ahead(std::vector<std::string> directories) const {
    constexpr std::size_t worth_threads = 8;
    std::erase_if(directories, [&](const std::string& path) { return caches_->listings.contains(path); });
    if (directories.size() >= worth_threads)
        util::parallel_for(directories.size(), [&](std::size_t at) { list(directories[at]); });
}

std::expected<std::shared_ptr<const MappedFile>, std::errc> Machine::map(std::string_view path) const {
    // Merely opening a device can have effects.
    if (const auto found = status(path); found && found->type == FileType::special)
        return std::unexpected(std::errc::no_such_device);
    return locate(path).and_then(MappedFile::open);
}

std::optional<std::string> Machine::read_text(std::string_view path) const {
    constexpr std::size_t limit = std::size_t{256} << 20U;
    const auto found = status(path);
    if (!found || found->type != FileType::regular || found->size > limit) return std::nullopt;
    const Descriptor file = Descriptor::for_reading(locate(path).value_or(""));
    if (file.get() < 0) throw_if_shortage(errno, "open", path);
    std::string text;
    text.reserve(found->size);
    std::array<char, 65536> buffer;
    while (text.size() <= limit) {
        const ssize_t length = read(file.get(), buffer.data(), buffer.size());
        if (length == 0) return text;
        if (length < 0) break;
        text.append(buffer.data(), static_cast<std::size_t>(length));
    }
    return std::nullopt;
}

std::expected<std::string, std::errc> Machine::read_start(std::string_view path, std::size_t length) const {
    if (!is_file(path)) return std::unexpected(status(path).error_or(std::errc::no_such_device));
    const Descriptor file = Descriptor::for_reading(locate(path).value_or(""));
    if (file.get() < 0) return std::unexpected(unless_shortage(errno, "open", path));
    std::string start(length, '\0');
    const ssize_t got = read(file.get(), start.data(), start.size());
    if (got < 0) return std::unexpected(unless_shortage(errno, "read", path));
    start.resize(static_cast<std::size_t>(got));
    return start;
}

std::optional<std::string> Machine::which(std::string_view name) const {
    const auto is_program = [&](const std::string& path) { return is_file(path) && (status(path)->mode & 0111U) != 0; };
    if (name.contains('/')) return is_program(absolute(name)) ? std::optional(absolute(name)) : std::nullopt;
    const std::string search_path = variable("PATH").value_or("/usr/local/bin:/usr/bin:/bin");
    for (const std::string_view entry : util::split(search_path, ":", util::EmptyParts::keep))
        if (std::string path = absolute(util::join_path(entry, name)); is_program(path)) return path;
    return std::nullopt;
}

bool Machine::is_readable(std::string_view path) const {
    return access(locate(path).value_or("").c_str(), R_OK) == 0;
}

bool Machine::is_writable(std::string_view path) const {
    return access(locate(path).value_or("").c_str(), W_OK) == 0;
}

bool Machine::is_mounted_noexec(std::string_view path) const {
    struct statvfs mount{};
    // A sysroot or an unpacked archive is data on this machine; how it is mounted where it runs is unknown.
    return sysroot().empty() && !caches_->is_imagined && !is_in_temporary_folder(path) &&
           statvfs(locate(path).value_or("").c_str(), &mount) == 0 && (mount.f_flag & ST_NOEXEC) != 0;
}

bool Machine::raises_privileges(std::string_view path) const {
    const auto found = status(path);
    if (!found) return false;
    constexpr unsigned setgid_program = S_ISGID | S_IXGRP;
    const std::string located = locate(path).value_or("");
    const bool raises = ((found->mode & S_ISUID) != 0 && found->user != getuid()) ||
                        ((found->mode & setgid_program) == setgid_program && found->group != getgid()) ||
                        (getuid() != 0 && getxattr(located.c_str(), "security.capability", nullptr, 0) > 0);
    struct statvfs mount{};
    return raises && (statvfs(located.c_str(), &mount) != 0 || (mount.f_flag & ST_NOSUID) == 0);
}

std::string describe(std::errc error) {
    if (error == std::errc::no_such_device) return "not a regular file";
    return util::lower(std::make_error_code(error).message());
}

}  // namespace linkcheck::host
