#pragma once

#include "model/load/path_index.hpp"
#include "model/load/process.hpp"
#include "model/load/system.hpp"

#include <map>
#include <span>
#include <string>
#include <vector>

namespace linkcheck::load {

// Finds the file for a name that no loaded object answers to, and records each candidate in the dependency.
class Search {
public:
    Search(const host::Machine& machine, const elf::Reader& reader, const System& system, const Process& process);

    // Afterwards the last attempt tells the result. `as_typed` is for a path from the command line.
    void run(std::size_t requester, Dependency& request, bool as_typed = false);

    // Decodes on all cores the files that these searches are likely to end at.
    void read_ahead(std::size_t requester, std::span<const std::string_view> names);

    // Tries one path. True if the search is over, with a file or with a failure.
    bool try_path(Dependency& request, Attempt attempt);

    // From now on, a long LD_LIBRARY_PATH is tried only where its listings show the library.
    void index_library_path();

private:
    struct Directory {
        std::string path;
        std::string entry;
    };
    using Directories = std::vector<Directory>;

    void run_glibc(std::size_t requester, Dependency& request);
    void run_musl(std::size_t requester, Dependency& request);
    bool try_directories(Dependency& request, const Directories& directories, Via via, std::size_t owner = 0);
    bool try_library_path(Dependency& request);
    bool try_cache(Dependency& request, bool skips_defaults);
    Outcome open(const Dependency& request, Attempt& attempt);

    Directories expand(std::string_view list, std::string_view separators, std::size_t owner) const;
    const Directories& own_directories(std::size_t object);
    const std::vector<std::string>& subdirectories_in(const std::string& directory);

    const host::Machine& machine_;
    const elf::Reader& reader_;
    const System& system_;
    const Process& process_;
    Directories library_path_;
    PathIndex library_index_;
    Directories defaults_;
    std::map<std::size_t, Directories> own_directories_;
    std::map<host::FileId, std::vector<std::string>> subdirectories_;
    std::map<std::uint64_t, bool> is_noexec_device_;
};

}  // namespace linkcheck::load
