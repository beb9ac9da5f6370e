#include "model/link/liveness.hpp"
#include "model/link/passes.hpp"

#include <algorithm>

namespace linkcheck::link {
namespace {

// Only GNU ld opens a dependency. The others trust a library that has one which is not on the command.
bool answers_for_its_symbols(const Link& link, const Library& library) {
    const Job& job = link.job;
    if (job.uses(Flavour::gnu)) return true;
    const auto has_its_dependencies = [&](const Library& each) {
        return std::ranges::all_of(each.file->dynamic.needed, [&](const elf::Needed& needed) {
            return std::ranges::contains(link.libraries, needed.name, &Library::name);
        });
    };
    if (!job.uses(Flavour::mold)) return has_its_dependencies(library);
    if (!library.is_needed) return false;
    // From 2.38, one library with an unknown dependency excuses all.
    if (!job.linker.is_at_least("2.38")) return job.linker.is_at_least("2.37") && has_its_dependencies(library);
    return std::ranges::all_of(link.libraries,
                               [&](const Library& each) { return !each.is_needed || has_its_dependencies(each); });
}

// gold, and lld before release 13, blame only the first file that mentions a symbol.
bool asks_only_the_first(const Job& job) {
    return job.uses(Flavour::gold) || (job.uses(Flavour::lld) && !job.linker.is_at_least("13"));
}

std::optional<std::uint32_t> answerable_user(const Link& link, const Symbol& symbol) {
    if (answers_for_its_symbols(link, link.libraries[symbol.first_library])) return symbol.first_library;
    const bool ignores_versions = link.job.uses(Flavour::mold) && !link.job.linker.is_at_least("2.41");
    for (std::uint32_t index = 0; !asks_only_the_first(link.job) && index < link.libraries.size(); ++index) {
        const elf::File& file = *link.libraries[index].file;
        const auto is_use = [&](const elf::Symbol& import) {
            if (import.name != symbol.key.name || import.is_weak()) return false;
            const elf::VersionNeed* need = ignores_versions ? nullptr : file.version_need(import.version);
            return symbol.key.version == (need ? std::string_view(need->version) : "");
        };
        if (answers_for_its_symbols(link, link.libraries[index]) && std::ranges::any_of(file.symbols.imports(), is_use))
            return index;
    }
    return std::nullopt;
}

// The loader lets an unversioned reference take a symbol's oldest version, even a retired one; GNU ld knows that.
bool has_oldest_version(const Link& link, std::string_view name) {
    const elf::HashedName hashed(name);
    return std::ranges::any_of(link.libraries, [&](const Library& library) {
        const elf::DynamicSymbols& symbols = library.file->symbols;
        if (!library.is_needed && library.needed_by == none) return false;
        for (auto index = symbols.find(hashed); index != 0; index = symbols.find(hashed, index))
            if (symbols.at(index).version <= 2) return true;
        return false;
    });
}

bool is_in_shared_library(const Link& link, const SymbolName& key) {
    const elf::HashedName hashed(key.name);
    return std::ranges::any_of(link.libraries, [&](const Library& library) {
        return (library.is_needed || library.needed_by != none) && definition_in(*library.file, hashed, key.version);
    });
}

// Even in a library that --as-needed drops.
bool is_in_any_library(const Link& link, const SymbolName& key) {
    const elf::HashedName hashed(key.name);
    return std::ranges::any_of(link.libraries, [&](const Library& library) {
        return definition_in(*library.file, hashed, key.version).has_value();
    });
}

// Whether lld or mold minds that a library uses a definition which the output does not export.
bool minds_unexported(const Link& link, const Symbol& symbol) {
    const Job& job = link.job;
    if (!symbol.definition || symbol.owner == none || !is_made_local(link, symbol)) return false;
    const bool is_checked = job.uses(Flavour::lld)
                                ? job.linker.is_at_least("18")
                                : job.uses(Flavour::mold) && job.linker.is_at_least("2.41") &&
                                      (symbol.is_hidden || !link.exports.makes_local(symbol.key.name));
    return is_checked && !is_in_any_library(link, symbol.key);
}

}  // namespace

void find_undefined_in_libraries(Resolver& resolver) {
    Link& link = resolver.link;
    const Job& job = link.job;
    // mold's --warn-unresolved-symbols is for objects alone.
    const bool are_allowed =
        job.lets_libraries_leave_symbols() || (job.only_warns_of_undefined && !job.uses(Flavour::mold));
    std::vector<std::vector<bool>> kept;
    std::set<std::string_view> reported;
    for (const Undefined& undefined : link.undefined) reported.insert(undefined.name);

    for (const Symbol& symbol : resolver.symbols) {
        if (symbol.first_library == none || symbol.state == Symbol::State::shared) continue;
        const Undefined entry{
            .name = symbol.key.name, .version = symbol.key.version, .referrer = {.library = symbol.first_library}};
        // The optimiser removes a definition that is not exported, which not every linker notices.
        if (symbol.definition && symbol.owner != none && link.units[symbol.owner].is_lto &&
            is_made_local(link, symbol)) {
            if (are_allowed || (!job.uses(Flavour::mold) && is_in_any_library(link, symbol.key))) continue;
            link.undefined.emplace_back(entry).unexported_in = symbol.owner;
            link.undefined.back().is_certain = false;
            continue;
        }
        if (symbol.definition && symbol.owner != none && job.uses(Flavour::gnu) && job.makes_program() &&
            is_made_local(link, symbol) && !is_in_shared_library(link, symbol.key)) {
            if (job.collects_garbage && kept.empty()) kept = kept_sections(resolver);
            const std::uint32_t section = symbol.definition->section;
            const bool is_collected =
                !kept.empty() && section < kept[symbol.owner].size() && !kept[symbol.owner][section];
            if (!is_collected) link.undefined.emplace_back(entry).unexported_in = symbol.owner;
            continue;
        }
        if (const auto user =
                !are_allowed && minds_unexported(link, symbol) ? answerable_user(link, symbol) : std::nullopt) {
            link.undefined.emplace_back(entry).unexported_in = symbol.owner;
            link.undefined.back().referrer.library = *user;
            continue;
        }
        if (are_allowed || !symbol.is_undefined() || reported.contains(entry.name)) continue;
        if (std::ranges::contains(job.ignored, entry.name) || resolver.is_provided_by_linker(entry.name)) continue;
        if (job.uses(Flavour::gnu) && entry.version.empty() && !symbol.is_hidden &&
            has_oldest_version(link, entry.name))
            continue;
        if ((job.uses(Flavour::gold) || job.uses(Flavour::lld)) && symbol.stays_weak()) continue;
        // Once an object mentions the symbol, GNU ld and gold leave the verdict to that object's relocations.
        if (job.uses(Flavour::gold) && symbol.is_mentioned_by_unit) continue;
        if (job.uses(Flavour::gnu) && symbol.first_unit != none && !job.collects_garbage) continue;
        if (const auto user = answerable_user(link, symbol))
            link.undefined.emplace_back(entry).referrer.library = *user;
    }
}

}  // namespace linkcheck::link
