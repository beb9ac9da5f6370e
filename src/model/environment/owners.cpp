#include "model/environment/owners.hpp"

#include "host/tools.hpp"
#include "model/environment/conda_record.hpp"
#include "model/environment/record.hpp"
#include "model/environment/site_packages.hpp"
#include "util/memo.hpp"
#include "util/path.hpp"
#include "util/text.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstring>
#include <utility>

// A question about one file must not cost the parsing of every package's list, so the lists are searched as text.
namespace linkcheck::environment {
namespace {

using util::join_path;

struct FileList {
    Owner owner;
    std::string path;
    std::shared_ptr<const host::MappedFile> text;

    std::size_t find(std::string_view part, std::size_t from = 0) const {
        const std::string_view bytes = text->bytes();
        const void* found =
            from < bytes.size() ? memmem(bytes.data() + from, bytes.size() - from, part.data(), part.size()) : nullptr;
        return found == nullptr ? std::string_view::npos
                                : static_cast<std::size_t>(static_cast<const char*>(found) - bytes.data());
    }
    bool holds(std::string_view part) const { return find(part) != std::string_view::npos; }
};
using FileLists = std::vector<FileList>;

void add_list(const host::Machine& machine, Owner owner, std::string path, FileLists& lists) {
    if (auto text = machine.map(path)) lists.push_back({std::move(owner), std::move(path), std::move(*text)});
}

FileLists read_conda_lists(const host::Machine& machine, const std::string& prefix) {
    FileLists lists;
    const std::string records = join_path(prefix, "conda-meta");
    for (const host::DirectoryEntry& entry : machine.list(records)) {
        if (const auto package = parse_conda_name(entry.name)) {
            add_list(machine, {Manager::conda, package->name, package->version, prefix}, join_path(records, entry.name),
                     lists);
        }
    }
    return lists;
}

FileLists read_pip_lists(const host::Machine& machine, const std::string& site) {
    FileLists lists;
    for (const host::DirectoryEntry& entry : machine.list(site)) {
        if (auto owner = owner_of_dist_info(site, entry.name)) {
            add_list(machine, std::move(*owner), join_path(site, entry.name + "/RECORD"), lists);
        }
    }
    return lists;
}

FileLists read_dpkg_lists(const host::Machine& machine, const std::string& directory) {
    constexpr std::string_view suffix = ".list";
    FileLists lists;
    for (const host::DirectoryEntry& entry : machine.list(directory)) {
        if (!entry.name.ends_with(suffix)) continue;
        const Owner owner{.manager = Manager::dpkg, .name = entry.name.substr(0, entry.name.size() - suffix.size())};
        add_list(machine, owner, join_path(directory, entry.name), lists);
    }
    return lists;
}

// dpkg names a list `NAME:ARCHITECTURE`. The architecture matters only where the package is installed for several.
Owner with_dpkg_version(Owner owner, std::string_view status) {
    const std::size_t colon = owner.name.find(':');
    const std::string name = owner.name.substr(0, colon);
    const std::string heading = "Package: " + name + "\n";
    const std::string architecture =
        colon == std::string::npos ? "" : "\nArchitecture: " + owner.name.substr(colon + 1) + "\n";
    std::size_t installed = 0;
    for (std::size_t at = status.find(heading); at != std::string_view::npos; at = status.find(heading, at + 1)) {
        ++installed;
        const std::string_view stanza = status.substr(at, status.find("\n\n", at) - at);
        constexpr std::string_view field = "\nVersion: ";
        if (!stanza.contains(architecture) || !stanza.contains(field)) continue;
        const std::string_view rest = stanza.substr(stanza.find(field) + field.size());
        owner.version = rest.substr(0, rest.find('\n'));
    }
    if (installed <= 1) owner.name = name;
    return owner;
}

std::vector<Owner> ask_rpm(const host::Machine& machine, const std::string& path) {
    if (!machine.is_directory(machine.rooted("/var/lib/rpm")) &&
        !machine.is_directory(machine.rooted("/usr/lib/sysimage/rpm"))) {
        return {};
    }
    std::vector<std::string> command{"rpm", "-qf", "--queryformat", "%{NAME} %{VERSION}-%{RELEASE}\\n", path};
    if (!machine.sysroot().empty()) command.insert(command.end(), {"--root", machine.sysroot()});
    const auto answer = host::ask_tool(machine, command);
    if (!answer || answer->status != 0) return {};
    std::vector<Owner> owners;
    for (const std::string_view line : util::split(answer->out, "\n")) {
        const auto words = util::split(line, " ");
        if (words.size() == 2) owners.push_back({Manager::rpm, std::string(words[0]), std::string(words[1])});
    }
    return owners;
}

// The path as given, the entry that it names, and the file that it leads to.
std::vector<std::string> spellings_of(const host::Machine& machine, std::string_view path) {
    const std::string tidy = machine.tidy(path);
    std::vector<std::string> spellings{tidy};
    if (const auto directory = machine.resolve(util::directory_name(tidy))) {
        util::add_once(spellings, join_path(*directory, util::base_name(tidy)));
    }
    if (const auto target = machine.resolve(tidy)) util::add_once(spellings, *target);
    return spellings;
}

std::vector<std::string> directories_above(std::string_view path) {
    std::vector<std::string> directories;
    while (path != "/" && path != ".") {
        path = util::directory_name(path);
        directories.emplace_back(path);
    }
    return directories;
}

}  // namespace

struct Owners::Databases {
    util::Memo<FileLists> conda, pip, dpkg;
    util::Memo<std::string> dpkg_status;
    util::Memo<std::vector<Owner>> answers;

    std::vector<Owner> in_conda(const host::Machine& machine, const std::string& path) const {
        std::vector<Owner> owners;
        for (const std::string& prefix : directories_above(path)) {
            const FileLists& lists = conda.get(prefix, [&] { return read_conda_lists(machine, prefix); });
            if (lists.empty()) continue;
            // conda escapes what is not ASCII, and mamba does not.
            const nlohmann::json name = util::relative_path(path, prefix);
            const std::string raw = name.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
            const std::string escaped = name.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
            for (const FileList& list : lists) {
                if (list.holds(raw) || (escaped != raw && list.holds(escaped))) owners.push_back(list.owner);
            }
            break;
        }
        return owners;
    }

    static bool is_recorded(const FileList& list, const std::string& path) {
        const std::string_view name = util::base_name(path);
        const std::string_view text = list.text->bytes();
        for (std::size_t at = list.find(name); at != std::string_view::npos;) {
            const std::size_t start = text.rfind('\n', at) + 1, end = std::min(text.find('\n', at), text.size());
            for (const ListedFile& file : parse_record(text.substr(start, end - std::min(start, end))).files)
                if (util::normal_path(join_path(list.owner.location, file.path)) == path) return true;
            at = list.find(name, end + 1);
        }
        return false;
    }

    // A wheel may also install into its prefix's `bin` and `lib`, as MKL's do.
    std::vector<Owner> in_pip(const host::Machine& machine, const std::string& path) const {
        std::vector<Owner> owners;
        for (const std::string& directory : directories_above(path)) {
            std::vector<std::string> sites = sites_under(machine, directory);
            sites.push_back(directory);
            for (const std::string& site : sites) {
                for (const FileList& list : pip.get(site, [&] { return read_pip_lists(machine, site); })) {
                    if (is_recorded(list, path) && !is_repackaged(machine, list)) owners.push_back(list.owner);
                }
            }
            if (!owners.empty()) break;
        }
        return owners;
    }

    // conda and the distributions ship a Python package with the metadata that pip wrote when it was built.
    bool is_repackaged(const host::Machine& machine, const FileList& list) const {
        if (!in_conda(machine, list.path).empty()) return true;
        return machine.unrooted(list.path).starts_with("/usr/lib") && !in_system(machine, list.path).empty();
    }

    std::vector<Owner> in_system(const host::Machine& machine, const std::string& rooted_path) const {
        const std::string path = machine.unrooted(rooted_path);
        if (util::starts_with_any(path, {"/home/", "/root/", "/tmp/"})) return {};  // no package installs there
        const std::string info = machine.rooted("/var/lib/dpkg/info");
        const FileLists& lists = dpkg.get(info, [&] { return read_dpkg_lists(machine, info); });
        if (lists.empty()) return ask_rpm(machine, path);

        // With a merged /usr, a package may list the file on either side.
        std::vector<std::string> lines{"\n" + path + "\n"};
        const std::string twin = path.starts_with("/usr/") ? path.substr(std::strlen("/usr")) : "/usr" + path;
        if (machine.same_file(util::directory_name(machine.rooted(twin)), util::directory_name(rooted_path))) {
            lines.push_back("\n" + twin + "\n");
        }
        std::vector<Owner> owners;
        for (const FileList& list : lists) {
            if (std::ranges::none_of(lines, [&](const std::string& line) { return list.holds(line); })) continue;
            const std::string status = machine.rooted("/var/lib/dpkg/status");
            owners.push_back(with_dpkg_version(
                list.owner, dpkg_status.get(status, [&] { return machine.read_text(status).value_or(""); })));
        }
        return owners;
    }

    std::vector<Owner> search(const host::Machine& machine, std::string_view path) const {
        std::vector<Owner> owners;
        const auto add = [&](const std::vector<Owner>& found) {
            for (const Owner& owner : found) {
                const auto is_same = [&](const Owner& other) {
                    return other.manager == owner.manager && other.name == owner.name && other.version == owner.version;
                };
                if (std::ranges::none_of(owners, is_same)) owners.push_back(owner);
            }
            return !found.empty();
        };
        for (const std::string& spelling : spellings_of(machine, path)) {
            const bool is_condas = add(in_conda(machine, spelling));
            if (!add(in_pip(machine, spelling)) && !is_condas) add(in_system(machine, spelling));
        }
        return owners;
    }
};

Owners::Owners() : databases_(std::make_unique<Databases>()) {}
Owners::~Owners() = default;

std::vector<Owner> Owners::of(const host::Machine& machine, std::string_view path) const {
    return databases_->answers.get(machine.absolute(path), [&] { return databases_->search(machine, path); });
}

std::string describe(const Owner& owner) {
    constexpr std::array kinds{"pip", "conda", "system", "system"};
    return fmt::format("the {} package {}{}{}", kinds.at(std::to_underlying(owner.manager)), owner.name,
                       owner.version.empty() ? "" : " ", owner.version);
}

}  // namespace linkcheck::environment
