#include "model/environment/package_lists.hpp"

#include "model/environment/conda_record.hpp"
#include "model/environment/record.hpp"
#include "model/environment/site_packages.hpp"
#include "products/suppliers.hpp"
#include "util/parallel.hpp"
#include "util/path.hpp"
#include "util/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

namespace linkcheck::environment {
namespace {

using util::join_path;

constexpr std::uint64_t longest_list = 256U << 20U;

void take_files(std::vector<ListedFile> files, InstalledPackage& package) {
    for (ListedFile& file : files) {
        file.path = join_path(package.owner.location, file.path);
        if (file.path.contains("/.") || file.path.contains("//")) file.path = util::normal_path(file.path);
    }
    files.shrink_to_fit();
    package.files = std::move(files);
}

std::shared_ptr<const host::MappedFile> open_list(const host::Machine& machine, InstalledPackage& package) {
    const auto text = machine.map(package.list_path);
    if (text && (*text)->bytes().size() <= longest_list) return *text;
    package.list_fault = text ? "is too large to be one" : "cannot be read: " + host::describe(text.error());
    return nullptr;
}

void read_conda_package(const host::Machine& machine, InstalledPackage& package) {
    const auto text = open_list(machine, package);
    if (!text) return;
    auto record = parse_conda_record(text->bytes());
    if (!record) {
        package.list_fault = "is not valid JSON";
        return;
    }
    for (std::string& name : record->depends) {
        if (!name.starts_with("__")) package.requirements.push_back({.name = std::move(name)});  // not `__glibc`
    }
    if (record->unpacked_in.starts_with('/')) package.cache = machine.rooted(util::directory_name(record->unpacked_in));
    take_files(std::move(record->files), package);
}

void read_pip_package(const host::Machine& machine, InstalledPackage& package) {
    const std::string_view info = util::directory_name(package.list_path);
    package.requirements = parse_requirements(machine.read_text(join_path(info, "METADATA")).value_or(""));
    const std::string installer = machine.read_text(join_path(info, "INSTALLER")).value_or("");
    const bool is_systems = util::starts_with_any(machine.unrooted(info), {"/usr/lib/", "/usr/lib64/"}) ||
                            util::starts_with_any(installer, {"conda", "debian", "dpkg", "rpm"});
    package.is_comparable = !is_systems;
    // A system's package manager takes RECORD away, so that pip leaves its files alone.
    if (is_systems && !machine.exists(package.list_path)) return;

    const auto text = open_list(machine, package);
    if (!text) return;
    Record record = parse_record(text->bytes());
    if (record.first_bad_line != 0) {
        package.list_fault = fmt::format("is damaged: line {} is not `PATH,HASH,SIZE`", record.first_bad_line);
    } else if (record.files.empty()) {
        package.list_fault = "is empty";
    }
    take_files(std::move(record.files), package);
}

// The longest lists first, so that the others fill the time that they take.
void read_all(const host::Machine& machine, std::vector<InstalledPackage*> packages) {
    std::ranges::stable_sort(packages, std::greater{}, [&](const InstalledPackage* package) {
        return machine.status(package->list_path).value_or(host::FileStatus{}).size;
    });
    util::parallel_for(packages.size(), [&](std::size_t at) {
        const auto read = packages[at]->owner.manager == Manager::conda ? read_conda_package : read_pip_package;
        read(machine, *packages[at]);
    });
}

// conda ships a Python package with the metadata that pip wrote when it was built. Returns the RECORD files among it.
std::map<std::string_view, const ListedFile*> note_distributions(std::deque<InstalledPackage>& packages) {
    std::map<std::string_view, const ListedFile*> records;
    for (InstalledPackage& package : packages) {
        for (const ListedFile& file : package.files) {
            const bool is_egg = file.path.ends_with(".egg-info/PKG-INFO");
            if (file.path.ends_with(".dist-info/RECORD")) records[file.path] = &file;
            if (!is_egg && !file.path.ends_with(".dist-info/METADATA")) continue;
            const std::string_view info = util::directory_name(file.path);
            const std::string_view name = util::base_name(info);
            if (!layout_of_site(util::directory_name(info))) continue;  // a vendored copy
            package.distributions.push_back(products::canonical_name(name.substr(0, name.find('-'))));
            if (!is_egg) records.emplace(info, nullptr);
        }
    }
    return records;
}

}  // namespace

std::deque<InstalledPackage> read_packages(const host::Machine& machine, const std::string& prefix,
                                           std::span<const std::string> sites) {
    std::deque<InstalledPackage> packages;
    std::vector<InstalledPackage*> unread;
    const auto add = [&](Owner owner, std::string list_path) {
        unread.push_back(&packages.emplace_back(InstalledPackage{std::move(owner), std::move(list_path)}));
    };
    if (!prefix.empty()) {
        const std::string directory = join_path(prefix, "conda-meta");
        for (const host::DirectoryEntry& entry : machine.list(directory)) {
            const auto name = parse_conda_name(entry.name);
            if (name) add({Manager::conda, name->name, name->version, prefix}, join_path(directory, entry.name));
        }
    }
    read_all(machine, std::exchange(unread, {}));

    const auto condas = note_distributions(packages);
    const auto is_condas = [&](const std::string& record) {
        if (!condas.contains(util::directory_name(record))) return false;
        // pip writes a RECORD of its own when it installs the same version again.
        const auto listed = condas.find(record);
        const auto status = machine.status(record);
        return !status || (listed != condas.end() && listed->second->size.value_or(status->size) == status->size);
    };
    for (const std::string& site : sites) {
        for (const host::DirectoryEntry& entry : machine.list(site)) {
            auto owner = owner_of_dist_info(site, entry.name);
            if (!owner) continue;
            std::string record = join_path(site, entry.name + "/RECORD");
            if (!is_condas(record)) add(std::move(*owner), std::move(record));
        }
    }
    read_all(machine, unread);

    for (InstalledPackage& conda : packages) {
        for (const std::string& name : conda.distributions) {
            const auto pip = std::ranges::find_if(unread, [&](const InstalledPackage* other) {
                return other->owner.name == name && other->is_comparable && !other->files.empty() &&
                       util::is_within(other->owner.location, prefix);
            });
            if (pip != unread.end()) conda.replaced_by = *pip;
        }
    }
    return packages;
}

}  // namespace linkcheck::environment
