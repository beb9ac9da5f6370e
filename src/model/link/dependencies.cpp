#include "model/link/passes.hpp"
#include "model/link/run_time.hpp"
#include "model/link/search_path.hpp"
#include "util/path.hpp"
#include "util/text.hpp"

#include <algorithm>

namespace linkcheck::link {
namespace {

class DependencySearch {
public:
    DependencySearch(const host::Machine& machine, const Shelf& shelf, Link& link)
        : machine_(machine), shelf_(shelf), link_(link), job_(link.job) {}

    void run() {
        // Where libraries may leave symbols undefined, only --copy-dt-needed-entries has their dependencies opened.
        const auto is_copied = [](const Input& input) { return input.mode.copy_dt_needed; };
        const bool only_copied = job_.uses(Flavour::gnu) && job_.lets_libraries_leave_symbols() &&
                                 std::ranges::any_of(link_.inputs, is_copied);
        std::vector<std::uint32_t> queue;
        for (std::uint32_t index = 0; index < link_.libraries.size(); ++index) {
            const Library& library = link_.libraries[index];
            if (!library.is_needed) continue;
            if (!only_copied || library.input == none || is_copied(link_.inputs[library.input])) queue.push_back(index);
            remember(library);
        }
        for (std::size_t next = 0; next < queue.size(); ++next) {
            for (const elf::Needed& needed : link_.libraries[queue[next]].file->dynamic.needed) {
                if (needed.kind != elf::Needed::Kind::library || !known_.insert(needed.name).second) continue;
                if (!open(needed.name, queue[next])) continue;
                queue.push_back(static_cast<std::uint32_t>(link_.libraries.size() - 1));
                remember(link_.libraries.back());
            }
        }
    }

private:
    void remember(const Library& library) { known_.insert({library.name, library.path}); }

    // Never -L.
    Words search_path(const Library& requester) {
        const std::string origin(util::directory_name(machine_.absolute(requester.path)));
        Words directories;
        const auto add = [&](std::string_view list, bool is_rooted) {
            for (const std::string_view entry :
                 util::split(list, ":", list.empty() ? util::EmptyParts::drop : util::EmptyParts::keep)) {
                const std::string root = is_rooted && entry.starts_with('/') ? link_.sysroot : "";
                util::add_once(directories, entry.empty() ? "." : root + directories_in(entry, origin).front());
            }
        };
        for (const std::string& list : job_.rpath_link) add(list, false);
        for (const std::string& list : job_.rpath) add(list, true);
        // A cross linker ignores the variables, which describe the machine that it runs on.
        if (runs_here(link_) && job_.linker.heeds_variables) {
            if (job_.rpath_link.empty() && job_.rpath.empty())
                add(machine_.variable("LD_RUN_PATH").value_or(""), false);
            add(machine_.variable("LD_LIBRARY_PATH").value_or(""), false);
        }
        const elf::DynamicFacts& facts = requester.file->dynamic;
        add(facts.runpath.value_or(facts.rpath.value_or("")), true);
        if (!configured_) configured_ = configured_directories(machine_, link_.sysroot);
        for (const std::string& directory : *configured_) util::add_once(directories, directory);
        for (const SearchDirectory& directory : link_.directories)
            if (directory.origin == SearchDirectory::Origin::linker) util::add_once(directories, directory.path);
        return directories;
    }

    // GNU ld first passes over a file whose dependencies leave out the C library or ask for another major of one that
    // is in the link.
    bool is_preferred(const elf::File& file) const {
        const auto& needs = file.dynamic.needed;
        const auto is_libc = [](const elf::Needed& needed) { return needed.name.starts_with("libc.so"); };
        const auto conflicts = [&](const elf::Needed& needed) {
            const std::size_t at = needed.name.find(".so.");
            if (at == std::string::npos || needed.name.contains('/')) return false;
            return std::ranges::any_of(link_.libraries, [&](const Library& library) {
                return library.input != none && library.name != needed.name &&
                       library.name.starts_with(std::string_view(needed.name).substr(0, at + 4));
            });
        };
        return needs.empty() || (std::ranges::any_of(needs, is_libc) && std::ranges::none_of(needs, conflicts));
    }

    bool take(const std::string& path, std::uint32_t requester, bool is_choosy = false) {
        const auto file = shelf_.reader().read(machine_, path);
        if (!file || !(*file)->is_dynamic() || (*file)->damage || (*file)->headers->target != link_.target)
            return false;
        if (is_choosy && !is_preferred(**file)) return false;
        const std::string& soname = (*file)->dynamic.soname;
        link_.libraries.push_back({.path = path,
                                   .name = soname.empty() ? std::string(util::base_name(path)) : soname,
                                   .file = *file,
                                   .needed_by = requester});
        return true;
    }

    bool open(const std::string& name, std::uint32_t requester) {
        // One that --as-needed dropped from the command is read again.
        const auto dropped = std::ranges::find_if(
            link_.libraries, [&](const Library& library) { return library.name == name || library.path == name; });
        if (dropped != link_.libraries.end()) return take(std::string(dropped->path), requester);
        if (name.starts_with('/') && (take(link_.sysroot + name, requester) || take(name, requester))) return true;
        const Words directories = name.starts_with('/') ? Words{} : search_path(link_.libraries[requester]);
        for (const bool is_choosy : {true, false})
            for (const std::string& directory : directories)
                if (take(util::join_path(directory, name), requester, is_choosy)) return true;
        link_.missing_dependencies.push_back({name, requester, directories});
        return false;
    }

    const host::Machine& machine_;
    const Shelf& shelf_;
    Link& link_;
    const Job& job_;
    std::set<std::string> known_;
    std::optional<Words> configured_;
};

}  // namespace

void open_dependencies(const host::Machine& machine, const Shelf& shelf, Link& link) {
    DependencySearch(machine, shelf, link).run();
}

}  // namespace linkcheck::link
