#pragma once

#include "host/mapped_file.hpp"
#include "host/overlay.hpp"

#include <cstdint>
#include <expected>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

namespace linkcheck::host {

using Environment = std::map<std::string, std::string, std::less<>>;

// This process's environment as the user had it, with the variables that the launcher set aside put back.
Environment user_environment();

enum class FileType { regular, directory, symlink, special };

struct FileId {
    std::uint64_t device = 0;
    std::uint64_t inode = 0;

    auto operator<=>(const FileId&) const = default;
    struct Hash {
        std::size_t operator()(const FileId& id) const { return id.inode ^ (id.device << 32U); }
    };
};

struct FileStatus {
    FileType type = FileType::special;
    FileId id;
    std::uint64_t size = 0;
    std::uint32_t mode = 0;
    std::uint32_t user = 0;
    std::uint32_t group = 0;
};

struct DirectoryEntry {
    std::string name;
    FileType type = FileType::special;  // of the entry itself: symlinks are not followed
};

// The machine that is inspected: its files and environment, read-only, under an optional sysroot and overlay.
//
// Every path is one that the user's shell could open, so a file in a sysroot has the sysroot in front. Relative
// paths start at `directory()`. Copies are cheap and share their caches; all members are thread-safe, and throw
// Shortage if linkcheck runs out of memory or descriptors.
class Machine {
public:
    explicit Machine(Environment environment, std::string_view sysroot = {});

    // A machine with no variables, and no files but these absolute, normal paths. elf::Reader::plant gives them
    // content.
    static Machine holding_only(std::span<const std::string> paths);

    Machine with(const Overlay& change) const;
    Machine in_directory(std::string_view directory) const;

    const Overlay& overlay() const;
    const std::string& directory() const;
    const std::string& sysroot() const;  // empty for the running system

    const Environment& environment() const;
    std::optional<std::string> variable(std::string_view name) const;

    // Where the inspected system's absolute `path` lies: under the sysroot, if there is one. `unrooted` undoes it.
    std::string rooted(std::string_view path) const;
    std::string unrooted(std::string_view path) const;

    std::string absolute(std::string_view path) const;

    // The absolute path to show a user: no `.` or `..`, and symlinks kept unless that would name another file.
    std::string tidy(std::string_view path) const;

    // The absolute path with every symlink followed.
    std::expected<std::string, std::errc> resolve(std::string_view path) const;

    // Follows symlinks.
    std::expected<FileStatus, std::errc> status(std::string_view path) const;
    bool exists(std::string_view path) const;
    bool is_file(std::string_view path) const;
    bool is_directory(std::string_view path) const;
    bool same_file(std::string_view left, std::string_view right) const;

    // The target, if `path` itself is a symlink.
    std::optional<std::string> read_link(std::string_view path) const;

    // Sorted by name; empty for a directory that cannot be read.
    const std::vector<DirectoryEntry>& list(std::string_view directory) const;
    void list_ahead(std::vector<std::string> directories) const;  // on all cores, for `list` to find

    std::expected<std::shared_ptr<const MappedFile>, std::errc> map(std::string_view path) const;

    // A regular file's content, files in /proc included; nothing if it cannot be read or is over 256 MiB.
    std::optional<std::string> read_text(std::string_view path) const;

    // The first bytes of a regular file, of whatever size it is.
    std::expected<std::string, std::errc> read_start(std::string_view path, std::size_t length) const;

    // The program that the user's shell would run for `name`, by PATH unless it holds a slash.
    std::optional<std::string> which(std::string_view name) const;

    bool is_readable(std::string_view path) const;
    bool is_writable(std::string_view path) const;
    bool is_mounted_noexec(std::string_view path) const;

    // Whether the kernel would start this program with raised privileges: setuid, setgid or capabilities.
    bool raises_privileges(std::string_view path) const;

private:
    struct State;
    struct Caches;

    // The path to hand to the kernel.
    std::expected<std::string, std::errc> locate(std::string_view path) const;
    std::optional<std::string> link_target(const std::string& resolved_path) const;

    std::shared_ptr<const State> state_;
    std::shared_ptr<Caches> caches_;
};

bool is_working_directory_deleted();

// The C library's words for an error, in lower case.
std::string describe(std::errc error);

}  // namespace linkcheck::host
