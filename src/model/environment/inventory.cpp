#include "model/environment/inventory.hpp"

#include "model/environment/path_hints.hpp"
#include "model/python/python.hpp"
#include "util/parallel.hpp"
#include "util/path.hpp"
#include "util/text.hpp"

#include <elf.h>

#include <algorithm>
#include <array>
#include <set>
#include <utility>
#include <variant>

namespace linkcheck::environment {
namespace {

using host::FileType;
using util::join_path;

struct Walk {
    std::vector<std::string> files;
    std::vector<std::string> symlinks;
};

// Most files of an environment. Unless one is executable, its name spares opening it.
bool is_source_or_data(std::string_view name) {
    const std::size_t dot = name.rfind('.');
    return dot != std::string_view::npos &&
           util::is_one_of(name.substr(dot + 1),
                           {"py",  "h",    "pyi", "hpp", "pyc", "cuh", "txt", "json", "c", "cpp", "cmake", "md",
                            "rst", "html", "js",  "png", "gz",  "pc",  "sh",  "tcl",  "a", "o",   "ko",    "debug"});
}

bool holds_no_binaries(const Environment& environment, const std::string& parent, std::string_view name) {
    return util::is_one_of(name, {"__pycache__", ".git", "CMakeFiles", "linkcheck-undo"}) ||
           name.ends_with(".dist-info") ||
           (parent == environment.prefix() && util::is_one_of(name, {"conda-meta", "include"}));
}

// Why the binaries of a folder are not this audit's; empty if they are.
std::string_view reason_to_leave(const Environment& environment, const std::string& parent, std::string_view name) {
    if (name.starts_with('~') && std::ranges::contains(environment.sites(), parent))
        return "pip left it behind while it uninstalled a package";
    if (parent != environment.prefix()) return {};
    if (name == "envs") return "it holds other environments; name them to audit them";
    return util::is_one_of(name, {"conda-bld", "pkgs"}) ? "it holds packages that are not installed" : "";
}

bool is_kernel_file_system(const host::Machine& machine, std::string_view directory) {
    return util::is_one_of(machine.unrooted(directory), {"/proc", "/sys", "/dev"});
}

Walk walk(const host::Machine& machine, const Environment& environment, Inventory& inventory) {
    const bool is_plain = environment.prefix().empty() && environment.sites().empty();
    Walk found;
    std::vector<std::string> level{environment.root()};
    for (const std::string& site : environment.sites()) {
        if (util::is_within(site, environment.root()) && machine.resolve(site) != site) level.push_back(site);
    }
    while (!level.empty()) {
        machine.list_ahead(level);
        for (const std::string& directory : std::exchange(level, {})) {
            const std::vector<host::DirectoryEntry>& entries = machine.list(directory);
            if (is_plain && (is_prefix(machine, directory) || holds_distributions(machine, directory))) {
                inventory.environments.push_back(directory);
                continue;
            }
            if (entries.empty() && !machine.is_readable(directory))
                inventory.unreadable_directories.push_back(directory);
            for (const host::DirectoryEntry& entry : entries) {
                if (entry.type == FileType::directory) {
                    if (holds_no_binaries(environment, directory, entry.name)) continue;
                    std::string path = join_path(directory, entry.name);
                    if (const auto reason = reason_to_leave(environment, directory, entry.name); !reason.empty())
                        inventory.skipped.push_back({std::move(path), std::string(reason)});
                    else if (!is_kernel_file_system(machine, path))
                        level.push_back(std::move(path));
                } else if (entry.name.ends_with(".whl")) {
                    if (is_plain) inventory.wheels.push_back(join_path(directory, entry.name));
                } else {
                    auto& paths = entry.type == FileType::symlink ? found.symlinks : found.files;
                    paths.push_back(join_path(directory, entry.name));
                }
            }
        }
    }
    return found;
}

// A link to a file under the root adds nothing, and neither does a second link to one outside.
void add_symlinks(const host::Machine& machine, const Environment& environment, Walk& found, Inventory& inventory) {
    std::vector<std::expected<std::string, std::errc>> resolved(found.symlinks.size());
    util::parallel_for(resolved.size(), [&](std::size_t at) { resolved[at] = machine.resolve(found.symlinks[at]); });
    std::set<std::string> targets;
    for (std::size_t at = 0; at < resolved.size(); ++at) {
        std::string& link = found.symlinks[at];
        const auto& target = resolved[at];
        if (!target && !is_library_name(link)) continue;
        if (target && (util::is_within(*target, environment.root()) || !targets.insert(*target).second)) continue;
        const auto is_walked = [&](const std::string& site) { return util::is_within(site, link); };
        if (!machine.is_directory(link))
            found.files.push_back(std::move(link));
        else if (std::ranges::none_of(environment.sites(), is_walked))
            inventory.skipped.push_back({std::move(link), "it is a symlink to a folder outside"});
    }
}

bool is_addon_name(std::string_view path) {
    return util::is_one_of(path.substr(path.rfind('.') + 1), {"node", "oct", "mex", "mexa64"});
}

// By the entry point that Node, MATLAB, R, Lua or Ruby calls.
bool is_addon(std::string_view path, const elf::File& file) {
    const std::string name(module_name(path));
    const std::array<std::string, 5> entries{"napi_register_module_v1", "mexFunction", "R_init_" + name,
                                             "luaopen_" + name, "Init_" + name};
    return is_addon_name(path) ||
           std::ranges::any_of(entries, [&](const std::string& entry) { return file.symbols.defines(entry); });
}

using Classified = std::variant<std::monostate, Binary, Skipped>;

Classified classify(const host::Machine& machine, const elf::Reader& reader, const std::string& path) {
    const auto status = machine.status(path);
    const bool is_executable = status && (status->mode & 0111U) != 0;
    const bool is_named = is_library_name(path);
    if (!is_named) {
        // Only binaries are worth a mapping that lasts.
        if (!status || status->type != FileType::regular || (!is_executable && is_source_or_data(path))) return {};
        const auto start = machine.read_start(path, SELFMAG);
        if (!start && !is_executable) return Skipped{path, "it cannot be read: " + host::describe(start.error())};
        if (start && *start != ELFMAG && !is_addon_name(path)) return {};
    }
    const auto read = reader.read(machine, path);
    if (!read) return Binary{.path = path, .error = read.error()};
    const elf::File& file = **read;
    Binary binary{.path = path, .file = &file};
    const elf::Format format = file.identity.format;
    if (file.is_debug_info()) return Skipped{path, "it holds only debugging information"};
    if (!is_named && is_addon_name(path)) {
        // Meshes are called `.node` too, and packages carry builds for other systems, but never in `build`.
        if (format == elf::Format::text || format == elf::Format::unknown) return {};
        if ((format == elf::Format::mach_o || format == elf::Format::pe) && !path.contains("/build/Release/"))
            return Skipped{path, "it is built for another platform"};
    } else if (!is_named && !is_executable &&
               (!file.headers || (file.headers->type != ET_EXEC && file.headers->type != ET_DYN))) {
        return {};
    }
    if (!file.headers || (file.damage && file.damage->affects_loading)) return binary;
    if (!file.is_program() && !file.is_shared_library()) return {};
    binary.role = file.is_program()                      ? Binary::Role::program
                  : python::is_python_module(path, file) ? Binary::Role::module
                                                         : Binary::Role::library;
    binary.is_addon = binary.role == Binary::Role::library && is_addon(path, file);
    return binary;
}

// A text such as `README.if-you-look-for-libold.so.3`, unless it has taken the place of what a package installed.
bool is_only_named_so(const Environment& environment, const Binary& binary) {
    if (!binary.file || binary.file->identity.format != elf::Format::text) return false;
    const auto differs = [&](const Claim& claim) {
        return claim.file->size.value_or(binary.file->bytes.size()) != binary.file->bytes.size();
    };
    return !util::base_name(binary.path).starts_with("lib") && !is_module_name(binary.path) &&
           std::ranges::none_of(environment.claims_on(binary.path), differs);
}

void list_code(const host::Machine& machine, const std::string& folder, std::vector<std::string>& files) {
    for (const host::DirectoryEntry& entry : machine.list(folder)) {
        std::string path = join_path(folder, entry.name);
        if (entry.type == FileType::directory) {
            list_code(machine, path, files);
        } else if (entry.name.ends_with(".py") || is_library_name(entry.name)) {
            files.push_back(std::move(path));
        }
    }
}

// What `setup.py install` or a copy left in a site, or a package in a build tree.
void adopt_unlisted(const host::Machine& machine, Environment& environment, const std::vector<Binary>& binaries) {
    std::set<std::string> folders;
    for (const Binary& binary : binaries) {
        if (!environment.claims_on(binary.path).empty()) continue;
        const std::string_view site = environment.site_of(binary.path);
        std::string_view top;
        for (std::string_view above = util::directory_name(binary.path);
             above != site && above != "/" && util::is_within(above, environment.root());
             above = util::directory_name(above)) {
            if (!site.empty() || machine.is_file(join_path(above, "__init__.py"))) top = above;
        }
        if (!top.empty()) folders.emplace(top);
    }
    for (const std::string& folder : folders) {
        std::vector<std::string> files;
        list_code(machine, folder, files);
        environment.adopt(folder, std::move(files));
    }
}

}  // namespace

Inventory take_inventory(const host::Machine& machine, const elf::Reader& reader, Environment& environment) {
    Inventory inventory;
    Walk found = walk(machine, environment, inventory);
    add_symlinks(machine, environment, found, inventory);
    std::vector<Classified> classified(found.files.size());
    util::parallel_for(classified.size(),
                       [&](std::size_t at) { classified[at] = classify(machine, reader, found.files[at]); });
    for (Classified& file : classified) {
        if (auto* skipped = std::get_if<Skipped>(&file)) inventory.skipped.push_back(std::move(*skipped));
        if (auto* binary = std::get_if<Binary>(&file); binary && !is_only_named_so(environment, *binary))
            inventory.binaries.push_back(std::move(*binary));
    }
    std::ranges::sort(inventory.binaries, {}, &Binary::path);
    adopt_unlisted(machine, environment, inventory.binaries);
    for (Binary& binary : inventory.binaries) binary.package = environment.package_of(machine, binary.path);
    return inventory;
}

}  // namespace linkcheck::environment
