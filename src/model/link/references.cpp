#include "model/link/liveness.hpp"
#include "model/link/passes.hpp"
#include "model/link/position.hpp"
#include "model/link/targets.hpp"

#include <algorithm>
#include <elf.h>
#include <map>
#include <set>

namespace linkcheck::link {
namespace {

using Kind = elf::ObjectSymbol::Kind;

// What the relocations that reach the output amount to.
struct Uses {
    std::unordered_map<const Symbol*, std::uint32_t> first_user;  // of each symbol that no unit with code defines
    std::vector<FixedAddress> fixed_addresses;
    std::map<const Symbol*, std::uint32_t> copied;  // the variables that a program copies, to their libraries
    std::map<SymbolId, std::uint32_t> addressed;    // the libraries' symbols whose address a program fixes, to a user
    std::set<const Symbol*> held;                   // the undefined symbols whose address is in code
};

Uses find_uses(const Resolver& resolver, bool collects_garbage) {
    const Link& link = resolver.link;
    const bool must_be_movable = link.job.output_kind != Output::program;
    Uses uses;
    std::vector<bool> is_reported(link.units.size());
    const auto visit = [&](std::uint32_t number, const elf::Section& section, const elf::Relocation& relocation) {
        const Unit& unit = link.units[number];
        const Symbol* symbol = global_of(resolver, unit, relocation.symbol);
        if (symbol &&
            (symbol->state <= Symbol::State::shared || (symbol->owner != none && link.units[symbol->owner].is_lto))) {
            // GNU ld and gold judge by the symbol; the others excuse a reference that is weak itself.
            const bool is_weak = unit.symbols[relocation.symbol - unit.object->first_global].is_weak;
            if (!is_weak || !link.job.uses(Flavour::mold)) uses.first_user.try_emplace(symbol, number);
        }
        if (symbol && symbol->state <= Symbol::State::shared && link.job.uses(Flavour::gold) &&
            link.job.makes_program() && addresses_directly(unit, section, relocation)) {
            // The copy satisfies even a hidden reference.
            const auto original = resolver.in_active_library(symbol->key);
            if (original && original->symbol.type == STT_OBJECT) uses.copied.emplace(symbol, original->library);
        }
        if (symbol && symbol->state == Symbol::State::shared && link.job.makes_program() &&
            addresses_directly(unit, section, relocation))
            uses.addressed.emplace(unit.symbol_ids[relocation.symbol - unit.object->first_global], number);
        if (symbol && symbol->is_undefined() && addresses_directly(unit, section, relocation)) uses.held.insert(symbol);
        if (is_reported[number] || (!must_be_movable && !(symbol && symbol->is_undefined()))) return;
        if (const auto name = needs_fixed_address(resolver, unit, section, relocation)) {
            is_reported[number] = true;
            uses.fixed_addresses.push_back({number, *name, unit.object->symbol(relocation.symbol).name});
        }
    };
    visit_relocations(resolver, collects_garbage, visit);
    return uses;
}

// Optimisation deletes unused functions with their references. Only the symbol table of an LTO object can be read, so
// its references count as uses when everything that it defines is used.
void add_uses_by_optimised_code(const Resolver& resolver, Uses& uses) {
    const Link& link = resolver.link;
    std::vector<std::uint32_t> waiting;
    for (std::uint32_t unit = 0; unit < link.units.size(); ++unit)
        if (link.units[unit].is_lto) waiting.push_back(unit);
    const auto settle = [&](std::uint32_t number) {
        const Unit& unit = link.units[number];
        bool defines_anything = false;
        for (std::size_t index = 0; index < unit.symbols.size(); ++index) {
            const Symbol& symbol = resolver.symbols[unit.symbol_ids[index]];
            if (unit.symbols[index].kind == Kind::undefined || unit.symbols[index].is_weak) continue;
            if (symbol.owner != number) return false;
            if (!uses.first_user.contains(&symbol) && !symbol.is_forced && !is_exported(resolver, symbol)) return false;
            defines_anything = true;
        }
        for (const SymbolId id : unit.symbol_ids)
            if (defines_anything) uses.first_user.try_emplace(&resolver.symbols[id], number);
        return true;
    };
    while (std::erase_if(waiting, settle) > 0) {
    }
}

// For GNU ld and lld, -u makes an object's weak reference strong. For GNU ld so does a library's reference, which
// matters only where that would itself be allowed. For gold a library's does, if it came first.
bool is_strengthened(const Job& job, const Symbol& symbol) {
    if (!symbol.is_mentioned_by_unit) return false;
    if (job.uses(Flavour::gold)) return symbol.was_strong_first;
    if (symbol.is_forced) return job.uses(Flavour::gnu) || job.uses(Flavour::lld);
    return job.uses(Flavour::gnu) && symbol.first_library != none && job.lets_libraries_leave_symbols();
}

bool is_missed(const Job& job, const Symbol& symbol) {
    return symbol.is_undefined() && (symbol.first_unit != none || is_strengthened(job, symbol));
}

bool may_stay_undefined(const Job& job, const Symbol& symbol) {
    return job.allows_undefined.value_or(job.output_kind == Output::shared) || job.only_warns_of_undefined ||
           std::ranges::contains(job.ignored, symbol.key.name);
}

// From release 13, lld refers to a wrapper as weakly as the original is defined.
bool wraps_weak_definition(const Resolver& resolver, const Symbol& symbol) {
    const Job& job = resolver.job;
    const std::string_view name = symbol.key.name, prefix = "__wrap_";
    if (!job.uses(Flavour::lld) || !job.linker.is_at_least("13") || !name.starts_with(prefix)) return false;
    const Symbol* original = resolver.find({name.substr(prefix.size()), {}});
    return original && original->state == Symbol::State::weak &&
           std::ranges::none_of(resolver.link.units, [&](const Unit& unit) {
               return std::ranges::contains(unit.symbols, name, &elf::ObjectSymbol::name);
           });
}

bool must_be_defined(const Resolver& resolver, const Symbol& symbol) {
    const Job& job = resolver.job;
    if (!is_missed(job, symbol) || wraps_weak_definition(resolver, symbol)) return false;
    // Nothing could supply a hidden symbol later, or name the file for a versioned one.
    if (may_stay_undefined(job, symbol) && !symbol.is_hidden && symbol.key.version.empty()) return false;
    return !resolver.is_provided_by_linker(symbol.key.name);
}

// Whether the linker gives a missing hidden symbol the address 0.
bool is_taken_for_zero(const Resolver& resolver, const Symbol& symbol) {
    const Job& job = resolver.job;
    if (!symbol.is_hidden || !may_stay_undefined(job, symbol)) return false;
    if (job.uses(Flavour::gold)) return job.only_warns_of_undefined && !resolver.in_active_library(symbol.key);
    if (!job.uses(Flavour::mold) || job.linker.is_at_least("2.41")) return false;
    return job.linker.is_at_least("2.37") || job.only_warns_of_undefined || job.policy_ignores_undefined;
}

// Code that moves cannot hold that address. Older mold does not notice, nor does gold in a program.
bool minds_held_zero(const Job& job) {
    return job.uses(Flavour::gold) ? !job.makes_program()
                                   : job.linker.is_at_least("2.37") && job.output_kind != Output::program;
}

// From 2.37 mold resolves again around optimisation, and may then pass over an LTO member for a library.
bool may_be_left_out(const Link& link, const Unit& unit) {
    return link.job.uses(Flavour::mold) && link.job.linker.is_at_least("2.37") && unit.is_lto && !unit.member.empty();
}

// For a symbol that may stay undefined. A library imports it. So does a program with gold and lld, and with GNU ld if
// it exports all.
bool is_left_to_loader(const Resolver& resolver, const Symbol& symbol) {
    const Job& job = resolver.job;
    return is_missed(job, symbol) && !symbol.is_hidden &&
           (!job.makes_program() || (!job.uses(Flavour::mold) && (!job.uses(Flavour::gnu) || job.exports_all))) &&
           !resolver.link.has_unknown_input() && !resolver.is_provided_by_linker(symbol.key.name);
}

// A protected symbol is bound inside its library, so a program can neither copy it nor give it an address of its own.
// gold and mold mind only variables.
void find_protected_symbols(Resolver& resolver, const Uses& uses) {
    const Job& job = resolver.job;
    if (job.uses(Flavour::gnu) && (!job.linker.is_at_least("2.39") || !is_x86(*resolver.link.target))) return;
    for (const auto& [id, unit] : uses.addressed) {
        const Symbol& symbol = resolver.symbols[id];
        const elf::File& library = *resolver.link.libraries[symbol.owner].file;
        const auto definition = definition_in(library, elf::HashedName(symbol.key.name), symbol.key.version);
        if (!definition || definition->visibility != STV_PROTECTED || definition->type == STT_TLS) continue;
        if (!symbol.is_function || job.uses(Flavour::gnu) || job.uses(Flavour::lld))
            resolver.link.objections.push_back({.kind = Objection::Kind::protected_symbol,
                                                .symbol = std::string(symbol.key.name),
                                                .user = {.unit = unit},
                                                .definer = {.library = symbol.owner}});
    }
}

// Before 2.37, mold looks for duplicates only in the sections that --gc-sections keeps.
void drop_collected_duplicates(Resolver& resolver) {
    const auto kept = kept_sections(resolver);
    std::erase_if(resolver.link.duplicates, [&](const Duplicate& duplicate) {
        return duplicate.section < kept[duplicate.second].size() && !kept[duplicate.second][duplicate.section];
    });
}

// lld decides at the end which libraries --as-needed keeps. Unless it collects garbage, any option but -u is a use.
void keep_libraries_as_lld(Resolver& resolver, const Uses& uses, bool counts_only_live_uses) {
    const bool wrapping_is_use = !resolver.job.linker.is_at_least("15");
    if (wrapping_is_use)
        for (const std::string& name : resolver.job.wrapped) resolver.want(name);
    for (const Symbol& symbol : resolver.symbols) {
        if (symbol.state != Symbol::State::shared) continue;
        const bool is_named = symbol.is_forced && !std::ranges::contains(resolver.job.undefined, symbol.key.name);
        const bool is_strong = symbol.first_unit != none || is_strengthened(resolver.job, symbol);
        const bool is_used = counts_only_live_uses ? is_strong && uses.first_user.contains(&symbol)
                                                   : is_strong || is_named || (wrapping_is_use && symbol.is_wrapped);
        resolver.link.libraries[symbol.owner].is_needed |= is_used;
    }
}

}  // namespace

void follow_references(Resolver& resolver) {
    Link& link = resolver.link;
    const Job& job = link.job;
    std::vector<const Symbol*> missing, imported;
    for (const Symbol& symbol : resolver.symbols) {
        if (must_be_defined(resolver, symbol))
            missing.push_back(&symbol);
        else if (is_left_to_loader(resolver, symbol))
            imported.push_back(&symbol);
    }

    // Marking sections costs more than reading them all, so it is done only if it could change the answer.
    const bool lld_drops_libraries = job.uses(Flavour::lld) && job.collects_garbage;
    Uses uses = find_uses(resolver, false);
    if (job.collects_garbage && (!missing.empty() || !imported.empty() || !uses.fixed_addresses.empty() ||
                                 !uses.addressed.empty() || lld_drops_libraries || job.uses(Flavour::gold)))
        uses = find_uses(resolver, true);
    add_uses_by_optimised_code(resolver, uses);
    link.fixed_addresses = std::move(uses.fixed_addresses);
    if (!uses.addressed.empty()) find_protected_symbols(resolver, uses);

    for (const Symbol* symbol : imported)
        if (uses.first_user.contains(symbol)) link.left_to_loader.push_back(symbol->key.name);

    const bool is_optimised = link.is_optimised();
    const bool sees_all_definitions = missing.empty() || !link.has_unread_assembly();
    for (const Symbol* symbol : missing) {
        const auto use = uses.first_user.find(symbol);
        const bool is_used = use != uses.first_user.end();
        if ((!is_used && !is_optimised && !link.has_own_layout) || uses.copied.contains(symbol)) continue;
        const bool may_pass =
            is_taken_for_zero(resolver, *symbol) && !(minds_held_zero(job) && uses.held.contains(symbol));
        if (may_pass && !(minds_held_zero(job) && is_optimised)) continue;
        link.undefined.push_back({.name = symbol->key.name,
                                  .version = symbol->key.version,
                                  .referrer = {.unit = is_used ? use->second : symbol->first_unit},
                                  .is_hidden = symbol->is_hidden,
                                  .is_certain = is_used && sees_all_definitions && !may_pass &&
                                                !may_be_left_out(link, link.units[use->second])});
    }
    for (const SymbolId id : resolver.required)
        if (const Symbol& symbol = resolver.symbols[id];
            symbol.is_undefined() && !resolver.is_provided_by_linker(symbol.key.name))
            link.undefined.push_back({.name = symbol.key.name});

    if (job.uses(Flavour::mold) && !job.linker.is_at_least("2.37") && job.collects_garbage && !link.duplicates.empty())
        drop_collected_duplicates(resolver);
    for (const auto& [symbol, library] : uses.copied) link.libraries[library].is_needed = true;
    if (job.uses(Flavour::lld)) keep_libraries_as_lld(resolver, uses, job.collects_garbage && !is_optimised);
}

}  // namespace linkcheck::link
