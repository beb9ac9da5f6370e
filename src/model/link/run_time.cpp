#include "model/link/run_time.hpp"

#include "model/link/liveness.hpp"
#include "util/path.hpp"
#include "util/text.hpp"

#include <elf.h>

#include <algorithm>
#include <unordered_set>

namespace linkcheck::link {
namespace {

elf::DynamicFacts facts_of_output(const host::Machine& machine, const Link& link) {
    elf::DynamicFacts facts;
    for (const Library& library : link.libraries)
        if (library.is_needed) facts.needed.push_back({library.name});
    if (std::string path = output_search_path(machine, link.job); !path.empty())
        (output_search_tag(link.job) == "RPATH" ? facts.rpath : facts.runpath) = std::move(path);
    return facts;
}

elf::File outline_of(const Link& link, elf::DynamicFacts facts) {
    return {link.target.value_or(elf::Target{}), link.job.makes_program() ? link.job.loader : "", std::move(facts)};
}

// As the system's C library has those of a sysroot's. A toolchain's runtimes add no symbol to a released version.
bool has_versions_of(const elf::File& loaded, const elf::File& linked) {
    const auto& versions = linked.dynamic.version_definitions;
    return !versions.empty() && std::ranges::all_of(versions, [&](const elf::VersionDefinition& defined) {
        return defined.is_base || loaded.dynamic.defines_version(defined.version);
    });
}

// The index of the version in the output's table of needs.
std::uint16_t need_version(const Library& library, std::string_view version, elf::DynamicFacts& facts) {
    if (version.empty()) return VER_NDX_GLOBAL;
    for (const elf::VersionNeed& need : facts.version_needs)
        if (need.file == library.name && need.version == version) return need.index;
    const auto index = static_cast<std::uint16_t>(VER_NDX_GLOBAL + 1 + facts.version_needs.size());
    facts.version_needs.push_back({library.name, std::string(version), index});
    return index;
}

// Whether the linker heeds what this library uses.
bool has_say(const Job& job, const Library& library) {
    if (job.uses(Flavour::gnu)) return library.is_needed || library.needed_by != none;
    return library.input != none && (!job.uses(Flavour::mold) || library.is_needed || library.is_reached);
}

// Of the definitions, those that a library can bind to. Unless told otherwise, a program exports only what a library
// that the linker has read uses or defines. GNU ld reads them all, unless it is told not to mind their symbols.
std::unordered_set<std::string_view> exports_among(const Link& link, std::unordered_set<std::string_view> defined) {
    const Job& job = link.job;
    for (const Unit& unit : link.units)
        for (const elf::ObjectSymbol& symbol : unit.symbols)
            if (symbol.visibility == STV_HIDDEN || symbol.visibility == STV_INTERNAL) defined.erase(symbol.name);
    std::erase_if(defined, [&](std::string_view name) { return link.exports.makes_local(name); });
    if (!job.excluded_libraries.empty()) {
        std::unordered_set<std::string_view> kept;
        for (const Unit& unit : link.units)
            for (const elf::ObjectSymbol& symbol : unit.symbols)
                if (symbol.kind != elf::ObjectSymbol::Kind::undefined && !is_from_excluded_archive(link, unit))
                    kept.insert(symbol.name);
        std::erase_if(defined, [&](std::string_view name) { return !kept.contains(name); });
    }
    const auto names_exports = [](const UnusualOption& option) {
        return option.words.front().contains("-export-dynamic");
    };
    const bool reads_all = job.uses(Flavour::gnu) && !job.lets_libraries_leave_symbols();
    if (!job.makes_program() || reads_all || job.exports_all || !job.symbol_lists.empty() ||
        std::ranges::any_of(job.unusual_options, names_exports))
        return defined;
    std::unordered_set<std::string_view> exported;
    for (const Library& library : link.libraries) {
        if (!has_say(job, library)) continue;
        for (const elf::Symbol& import : library.file->symbols.imports())
            if (defined.contains(import.name)) exported.insert(import.name);
        if (!library.is_needed)
            for (const std::string_view name : defined)
                if (library.file->symbols.defines(name)) exported.insert(name);
    }
    return exported;
}

// GNU ld follows its libraries' own symbols into their dependencies, unless it is told not to mind them. It also
// overlooks one that --gc-sections removes.
bool has_checked_every_symbol(const Link& link) {
    const Job& job = link.job;
    return job.uses(Flavour::gnu) && link.left_to_loader.empty() && link.missing_dependencies.empty() &&
           !job.lets_libraries_leave_symbols() && !job.only_warns_of_undefined && !job.collects_garbage;
}

load::Unbuilt with_symbols(const Link& link, elf::DynamicFacts facts) {
    std::unordered_set<std::string_view> defined, seen;
    for (const Unit& unit : link.units)
        for (const elf::ObjectSymbol& symbol : unit.symbols)
            if (symbol.kind != elf::ObjectSymbol::Kind::undefined) defined.insert(symbol.name);
    std::vector<elf::Symbol> imports;
    for (const Unit& unit : link.units)
        for (const elf::ObjectSymbol& symbol : unit.symbols) {
            if (defined.contains(symbol.name) || symbol.visibility == STV_HIDDEN || seen.contains(symbol.name))
                continue;
            const elf::HashedName name(symbol.name);
            for (const Library& library : link.libraries) {
                const auto definition = library.is_needed ? definition_in(*library.file, name, {}) : std::nullopt;
                if (!definition) continue;
                // The loader lets a weak symbol be absent, but not its version.
                const auto version = need_version(library, library.file->version_name(definition->version), facts);
                if (!symbol.is_weak)
                    imports.push_back({.name = symbol.name, .binding = STB_GLOBAL, .version = version});
                break;
            }
            if (!symbol.is_weak) seen.insert(symbol.name);
        }
    for (const std::string_view name : link.left_to_loader)
        imports.push_back({.name = name, .binding = STB_GLOBAL, .version = VER_NDX_GLOBAL});
    return {outline_of(link, std::move(facts)), std::move(imports),
            [exported = exports_among(link, std::move(defined))](std::string_view symbol) {
                return exported.contains(symbol);
            }};
}

}  // namespace

bool runs_here(const Link& link) {
    const auto& host = link.job.linker.host;
    return !host || !link.target || host->machine == link.target->machine ||
           (host->machine == EM_X86_64 && link.target->machine == EM_386);
}

std::string output_search_path(const host::Machine& machine, const Job& job) {
    if (job.rpath.empty() && job.uses(Flavour::gnu)) return machine.variable("LD_RUN_PATH").value_or("");
    return util::join(job.rpath, ":");
}

std::string_view output_search_tag(const Job& job) {
    return (job.new_dtags ? *job.new_dtags : job.linker.prefers_runpath()) ? "RUNPATH" : "RPATH";
}

load::Unbuilt outline_with_symbols(const host::Machine& machine, const Link& link) {
    return with_symbols(link, facts_of_output(machine, link));
}

LoadedOutput load_output(const host::Machine& machine, const elf::Reader& reader, const Link& link,
                         const load::BindingMemo& memo) {
    const auto load = [&](load::Unbuilt output) {
        LoadedOutput loaded{std::make_unique<load::Unbuilt>(std::move(output))};
        loaded.process = load::simulate(
            machine, reader,
            {.path = link.job.output, .bind_symbols = bool(loaded.output->defines), .unbuilt = loaded.output.get()},
            memo);
        return loaded;
    };
    LoadedOutput loaded = load({outline_of(link, facts_of_output(machine, link))});
    const auto is_another_copy = [&](const load::Object& object) {
        const auto linked = std::ranges::find(link.libraries, object.name(), &Library::name);
        if (object.file->is_outline || linked == link.libraries.end() || linked->file == object.file) return false;
        const bool is_typed = linked->input != none && link.job.command.has(link.inputs[linked->input].argument);
        return is_typed || !has_versions_of(*object.file, *linked->file);
    };
    if (has_checked_every_symbol(link) && std::ranges::none_of(loaded.process.objects, is_another_copy)) return loaded;
    return load(with_symbols(link, facts_of_output(machine, link)));
}

bool is_found_at_run_time(const host::Machine& machine, const elf::Reader& reader, const Link& link,
                          const std::string& path) {
    const elf::File* file = reader.read(machine, path).value_or(nullptr);
    if (!file) return false;
    const std::string name = file->dynamic.soname.empty() ? std::string(util::base_name(path)) : file->dynamic.soname;
    elf::DynamicFacts facts = facts_of_output(machine, link);
    facts.needed = {{name}};
    const load::Unbuilt output{outline_of(link, std::move(facts))};
    const load::Process process =
        load::simulate(machine, reader, {.path = link.job.output, .bind_symbols = false, .unbuilt = &output});
    return std::ranges::contains(process.objects, file, &load::Object::file);
}

}  // namespace linkcheck::link
