#include "model/environment/copies.hpp"

#include "model/environment/site_packages.hpp"
#include "products/product.hpp"
#include "products/suppliers.hpp"
#include "util/path.hpp"
#include "util/text.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <utility>

namespace linkcheck::environment {
namespace {

using products::Product;
using util::join_path;

bool holds_no_libraries(std::string_view name) {
    return (name.starts_with('.') && !util::is_one_of(name, {".libs", ".venv"})) || name.ends_with("-info") ||
           name.starts_with("python") ||
           util::is_one_of(name, {"include",      "share",      "doc",   "docs",       "man",     "etc",
                                  "__pycache__",  "conda-meta", "pkgs",  "CMakeFiles", "cmake",   "pkgconfig",
                                  "node_modules", "locale",     "gconv", "firmware",   "modules", "debug",
                                  "tests",        "test",       "proc",  "sys",        "dev",     "site-packages"});
}

bool may_lead_to_libraries(const host::DirectoryEntry& entry) {
    const bool may_be_directory =
        entry.type == host::FileType::directory || (entry.type == host::FileType::symlink && !entry.name.contains('.'));
    return may_be_directory && !holds_no_libraries(entry.name);
}

bool is_environment(const host::Machine& machine, const std::string& directory) {
    return machine.exists(directory + "/conda-meta") || machine.exists(directory + "/pyvenv.cfg");
}

// The directories to look in, each once, in the order in which they are added.
class Places {
public:
    explicit Places(const host::Machine& machine) : machine_(machine) {}

    const std::vector<RankedFile>& all() const { return directories_; }

    // Whose the next directories are, unless they lie in an environment or in the system.
    void assume(Source source) { source_ = source; }

    bool add(const std::string& directory) {
        const auto status = machine_.status(directory);
        if (!status || status->type != host::FileType::directory) return false;
        // linkcheck's private libraries, and the environments that build it, cure nothing.
        if (directory.ends_with("/lib/linkcheck") || directory.ends_with("/libexec/linkcheck") ||
            directory.contains("/linkcheck/env-"))
            return false;
        if (seen_.insert(status->id).second) directories_.push_back({directory, source_});
        return true;
    }

    // Breadth-first, and at most `budget` directories.
    void add_tree(const std::string& root, int depth, std::size_t budget) {
        std::vector<std::string> level{root};
        for (; !level.empty(); --depth) {
            budget -= level.size();
            std::erase_if(level, [&](const std::string& directory) { return !add(directory); });
            if (depth == 0) return;
            machine_.list_ahead(level);
            for (const std::string& directory : std::exchange(level, {}))
                for (const host::DirectoryEntry& entry : machine_.list(directory))
                    if (level.size() < budget && may_lead_to_libraries(entry))
                        level.push_back(join_path(directory, entry.name));
        }
    }

    // Where pip's wheels keep libraries: `NAME/lib`, `NAME.libs`, `VENDOR/NAME/lib`.
    void add_site(const std::string& site) {
        for (const host::DirectoryEntry& entry : machine_.list(site)) {
            if (entry.type != host::FileType::directory || entry.name.ends_with("-info")) continue;
            const std::string package = join_path(site, entry.name);
            if (products::is_shared_folder(entry.name)) add_tree(package, 2, 100);
            if (entry.name.ends_with("libs")) add(package);
            add(package + "/lib");
        }
    }

    void add_prefix(const std::string& prefix) {
        if (is_shared(prefix) || !machine_.is_directory(prefix) || !prefixes_.insert(prefix).second) return;
        for (const char* name : {"lib", "lib64", "compat", "extras/CUPTI/lib64"})
            add_tree(join_path(prefix, name), 1, 40);
        add_tree(join_path(prefix, "targets"), 3, 12);
        for (const std::string& site : sites_under(machine_, prefix)) add_site(site);
    }

    void add_prefixes_in(const std::string& directory) {
        std::size_t budget = 60;
        for (const host::DirectoryEntry& entry : machine_.list(directory))
            if (budget > 0 && entry.type != host::FileType::regular) {
                add_prefix(join_path(directory, entry.name));
                --budget;
            }
    }

    void add_around(const std::string& start, int levels) {
        add(start);
        std::string directory = start;
        for (int level = 0; level < levels && !is_shared(directory); ++level) {
            add_tree(directory, 3, 300);
            directory = util::directory_name(directory);
        }
        for (directory = start; directory != "/"; directory = util::directory_name(directory)) {
            if (directory.ends_with("-packages")) add_site(directory);
            if (is_environment(machine_, directory)) add_prefix(directory);
        }
    }

private:
    // What lies in /tmp, or in other users' homes, has nothing to do with the file and is not to be trusted.
    bool is_shared(const std::string& directory) const {
        if (!machine_.sysroot().empty() && !util::is_within(directory, machine_.sysroot())) return true;
        return util::is_one_of(machine_.unrooted(directory),
                               {"/", "/home", "/usr", "/usr/lib", "/lib", "/var", "/mnt"}) ||
               (machine_.status(directory).value_or(host::FileStatus{}).mode & S_ISVTX) != 0;
    }

    const host::Machine& machine_;
    Source source_ = Source::project;
    std::vector<RankedFile> directories_;
    std::set<host::FileId> seen_;
    std::set<std::string> prefixes_;
};

std::vector<std::string> entries_of(const host::Machine& machine, std::string_view variable) {
    const std::string value = machine.variable(variable).value_or("");
    std::vector<std::string> entries;
    for (const std::string_view entry : util::split(value, ":;"))
        entries.push_back(machine.tidy(machine.rooted(entry)));
    return entries;
}

std::vector<std::string> library_path_entries(const host::Machine& machine) {
    std::vector<std::string> entries = entries_of(machine, "LD_LIBRARY_PATH");
    for (std::string& entry : entries_of(machine, "LIBRARY_PATH")) entries.push_back(std::move(entry));
    return entries;
}

// With `all` off, PATH counts only as far as it shadows the system's programs.
std::vector<std::string> named_prefixes(const host::Machine& machine, bool all) {
    std::vector<std::string> prefixes;
    for (const auto list : {&Product::environment_variables, &Product::home_variables})
        for (const std::string_view variable : products::words_of(list))
            for (std::string& prefix : entries_of(machine, variable)) prefixes.push_back(std::move(prefix));
    for (std::string& prefix : entries_of(machine, "CMAKE_PREFIX_PATH")) prefixes.push_back(std::move(prefix));
    for (const std::string& directory : entries_of(machine, "PATH")) {
        if (!all && util::is_one_of(machine.unrooted(directory), {"/usr/bin", "/bin"})) break;
        if (directory.ends_with("/bin")) prefixes.emplace_back(util::directory_name(directory));
    }
    return prefixes;
}

// The one ranking of copies and providers.
class Ranking {
public:
    Ranking(const host::Machine& machine, const Vicinity& vicinity) : machine_(machine) {
        const auto note = [&](const std::vector<std::string>& directories, Source source) {
            for (const std::string& directory : directories)
                if (const auto environment = environment_of(machine.tidy(directory)))
                    environments_.emplace(*environment, source);
        };
        note(vicinity.near, Source::project);
        note(vicinity.searched, Source::active_environment);
        note(library_path_entries(machine), Source::active_environment);
        note(named_prefixes(machine, false), Source::active_environment);
    }

    Source of(const RankedFile& directory) const {
        if (const auto environment = environment_of(directory.path)) {
            const auto known = environments_.find(*environment);
            return known == environments_.end() ? Source::inactive_environment : known->second;
        }
        const bool is_shared = is_standard_directory(machine_, directory.path);
        return is_shared && directory.source == Source::project ? Source::system : directory.source;
    }

private:
    std::optional<host::FileId> environment_of(std::string directory) const {
        for (; directory.size() > 1; directory = std::string(util::directory_name(directory)))
            if (is_environment(machine_, directory)) return machine_.status(directory).value_or(host::FileStatus{}).id;
        return std::nullopt;
    }

    const host::Machine& machine_;
    std::map<host::FileId, Source> environments_;
};

void add_installations(const host::Machine& machine, Places& places) {
    for (const std::string& home : entries_of(machine, "HOME"))
        for (const std::string_view folder : products::words_of(&Product::home_folders))
            places.add_tree(join_path(home, folder), 5, 200);
    for (const Product& product : products::all()) {
        if (product.installations == nullptr) continue;
        for (const std::string& base : product.installations(machine)) {
            places.add_prefix(base);
            places.add_prefixes_in(base + "/envs");
        }
    }
}

}  // namespace

std::string_view name_of(Source source) {
    switch (source) {
    case Source::project: return "project";
    case Source::active_environment: return "active environment";
    case Source::system: return "system";
    case Source::inactive_environment: break;
    }
    return "inactive environment";
}

std::vector<RankedFile> find_ranked(const host::Machine& machine, const Vicinity& vicinity, const NameTest& wanted) {
    constexpr std::size_t most_neighbourhoods = 12;
    Places places(machine);
    for (const std::string& directory : vicinity.near) places.add(machine.tidy(directory));
    for (const std::string& directory : vicinity.near | std::views::take(most_neighbourhoods))
        places.add_around(machine.tidy(directory), vicinity.has_siblings ? 3 : 1);
    places.assume(Source::active_environment);
    for (const std::string& directory : library_path_entries(machine)) places.add(directory);
    for (const std::string& prefix : named_prefixes(machine, false))
        if (machine.unrooted(prefix) != "/usr/local") places.add_prefix(prefix);
    places.assume(Source::system);
    for (const std::string& directory : vicinity.searched) places.add(machine.tidy(directory));
    for (const std::string& prefix : named_prefixes(machine, true)) places.add_prefix(prefix);
    add_installations(machine, places);
    places.add_prefix(machine.rooted("/usr/local"));
    places.add_prefixes_in(machine.rooted("/usr/local"));
    places.add_prefixes_in(machine.rooted("/opt"));
    places.add_tree(machine.rooted("/opt"), 6, 600);
    for (const char* directory : {"/usr/lib", "/usr/lib64", "/usr/lib32", "/lib", "/lib64"})
        places.add_tree(machine.rooted(directory), 2, 300);
    if (vicinity.has_runtimes) places.add_tree(machine.rooted("/usr/lib/gcc"), 2, 20);

    machine.list_ahead(places.all() | std::views::transform(&RankedFile::path) | std::ranges::to<std::vector>());
    const Ranking ranking(machine, vicinity);
    std::vector<RankedFile> files;
    for (const RankedFile& directory : places.all()) {
        std::optional<Source> source;
        for (const host::DirectoryEntry& entry : machine.list(directory.path)) {
            if (entry.type == host::FileType::directory || !wanted(entry.name)) continue;
            std::string path = join_path(directory.path, entry.name);
            if (!machine.is_file(path)) continue;
            if (!source) source = ranking.of(directory);
            files.push_back({std::move(path), *source});
        }
    }
    std::ranges::stable_sort(files, {}, &RankedFile::source);
    return files;
}

std::vector<std::string> find_copies(const host::Machine& machine, std::span<const std::string> near,
                                     const NameTest& wanted) {
    std::vector<std::string> copies;
    for (RankedFile& file : find_ranked(machine, {.near = {near.begin(), near.end()}}, wanted))
        copies.push_back(std::move(file.path));
    return copies;
}

bool is_standard_directory(const host::Machine& machine, std::string_view directory) {
    const std::string path = machine.unrooted(directory);
    if (util::directory_name(util::directory_name(util::directory_name(path))) == "/usr/lib" &&
        path.starts_with("/usr/lib/gcc/"))
        return true;
    const std::string_view base = util::base_name(path).contains("-linux-gnu") ? util::directory_name(path) : path;
    return util::is_one_of(base, {"/usr/lib", "/usr/lib64", "/lib", "/lib64", "/usr/local/lib", "/usr/local/lib64"});
}

}  // namespace linkcheck::environment
