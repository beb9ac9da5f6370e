#include "model/link/position.hpp"

#include "model/link/liveness.hpp"

#include <algorithm>
#include <elf.h>

namespace linkcheck::link {
namespace {

enum class Form {
    short_absolute,  // too narrow for an address that the loader chooses
    full_absolute,   // the loader can apply it, but would have to write to code
    relative,        // assumes that the symbol is in the same file
    local_tls,       // assumes that the thread-local block is the program's
};

struct RelocationRule {
    std::uint16_t machine = 0;
    std::uint32_t type = 0;
    std::string_view name;
    Form form = Form::short_absolute;
};

constexpr auto rules = std::to_array<RelocationRule>({
    {EM_X86_64, 2, "R_X86_64_PC32", Form::relative},
    {EM_X86_64, 1, "R_X86_64_64", Form::full_absolute},
    {EM_X86_64, 10, "R_X86_64_32", Form::short_absolute},
    {EM_X86_64, 11, "R_X86_64_32S", Form::short_absolute},
    {EM_X86_64, 23, "R_X86_64_TPOFF32", Form::local_tls},
    {EM_AARCH64, 257, "R_AARCH64_ABS64", Form::full_absolute},
    {EM_AARCH64, 264, "R_AARCH64_MOVW_UABS_G0_NC", Form::short_absolute},
    {EM_AARCH64, 275, "R_AARCH64_ADR_PREL_PG_HI21", Form::relative},
    {EM_AARCH64, 549, "R_AARCH64_TLSLE_ADD_TPREL_HI12", Form::local_tls},
});

const RelocationRule* rule_for(const Unit& unit, const elf::Relocation& relocation) {
    const elf::Target& target = unit.object->headers->target;
    for (const RelocationRule& rule : rules)
        if (rule.type == relocation.type && rule.machine == target.machine && target.is_64_bit) return &rule;
    return nullptr;
}

// Whether another file of the process may supply the symbol instead.
bool is_preemptible(const Resolver& resolver, const Symbol& symbol) {
    const Job& job = resolver.job;
    if (symbol.is_hidden || symbol.is_protected) return false;
    if (symbol.state == Symbol::State::shared) return true;
    if (symbol.is_undefined()) return !resolver.is_provided_by_linker(symbol.key.name);
    if (!job.symbol_lists.empty()) return resolver.link.dynamic_list.names_as_global(symbol.key.name);
    if (job.binds_symbols_locally || (job.binds_functions_locally && symbol.is_function)) return false;
    return is_exported(resolver, symbol);
}

// A symbol that stays undefined in a dynamic program may yet come from a library, so code cannot hold its address.
// That is a weak one, or one that an option lets pass.
bool cannot_stay_undefined(const Resolver& resolver, Form form, const Symbol& symbol) {
    const Job& job = resolver.job;
    if (job.is_static || symbol.is_hidden || resolver.link.has_unknown_input() ||
        resolver.is_provided_by_linker(symbol.key.name))
        return false;
    const bool is_pie = job.output_kind == Output::pie, is_weak = symbol.first_unit == none;
    if (!is_weak && !job.allows_undefined.value_or(false) && !job.only_warns_of_undefined) return false;
    // Without -pie, lld 14 refuses it and lld 22 does not. Those between get the benefit of the doubt.
    if (job.uses(Flavour::lld))
        return job.linker.is_at_least("13") && (is_pie || (!is_weak && !job.linker.is_at_least("15"))) &&
               (form == Form::relative || form == Form::short_absolute);
    if (job.uses(Flavour::mold)) return job.linker.is_at_least("2.37") && is_pie && !is_weak && form == Form::relative;
    if (!job.uses(Flavour::gnu) || !is_pie) return false;
    return is_weak ? form == Form::relative && symbol.first_library == none && !symbol.is_forced
                   : form == Form::short_absolute;
}

// Relocations in code. GNU ld warns of them from 2.35.
bool allows_by_default(const Job& job) {
    return !job.uses(Flavour::lld) &&
           !(job.uses(Flavour::gnu) && job.has_fatal_warnings && job.linker.is_at_least("2.35"));
}

bool is_refused(const Resolver& resolver, Form form, bool is_writable, const Symbol* symbol) {
    const Job& job = resolver.job;
    const bool is_shared = job.output_kind == Output::shared;
    // lld gives a program its own copy of a library's symbol, and overlooks that this moves too. Its older releases
    // treat the program's own global symbols in the same way, unless they are hidden or protected.
    const bool is_overlooked =
        !is_shared && job.uses(Flavour::lld) && symbol &&
        (symbol->state == Symbol::State::shared ||
         (symbol->definition && symbol->definition->visibility == STV_DEFAULT && !job.linker.is_at_least("18")));
    // An undefined symbol in a program is either reported as such, or weak and so zero.
    const bool is_zero = !is_shared && symbol && symbol->is_undefined();
    switch (form) {
    case Form::short_absolute:
        return !is_overlooked && (!is_zero || (job.uses(Flavour::gnu) && symbol->first_unit == none));
    case Form::full_absolute:
        return !is_writable && !is_overlooked && !is_zero &&
               !job.allows_text_relocations.value_or(allows_by_default(job));
    case Form::local_tls: return is_shared;
    case Form::relative:
        if (is_zero)
            return job.uses(Flavour::mold) && symbol->first_unit == none &&
                   !resolver.is_provided_by_linker(symbol->key.name);
        if (!is_shared || is_writable || !symbol || !is_preemptible(resolver, *symbol)) return false;
        // gold and mold send a function's through the PLT.
        return !symbol->is_function || job.uses(Flavour::gnu) || job.uses(Flavour::lld);
    }
    return false;
}

// Under `--defsym=NAME=OTHER`, the symbol moves with the code that defines the other. gold overlooks that.
bool is_alias(const Link& link, const Symbol& symbol) {
    const auto assignment = std::ranges::find_if(link.inputs, [&](const Input& input) {
        return input.kind == Input::Kind::definition && input.name == symbol.key.name;
    });
    return !link.job.uses(Flavour::gold) && assignment != link.inputs.end() &&
           std::ranges::any_of(link.units, [&](const Unit& unit) {
               return std::ranges::any_of(unit.symbols, [&](const elf::ObjectSymbol& other) {
                   return other.name == assignment->path && other.is_function;
               });
           });
}

}  // namespace

bool addresses_directly(const Unit& unit, const elf::Section& section, const elf::Relocation& relocation) {
    return (section.flags & SHF_WRITE) == 0 && rule_for(unit, relocation) != nullptr;
}

std::optional<std::string_view> needs_fixed_address(const Resolver& resolver, const Unit& unit,
                                                    const elf::Section& section, const elf::Relocation& relocation) {
    const RelocationRule* rule = rule_for(unit, relocation);
    if (!rule) return std::nullopt;
    const Symbol* symbol = global_of(resolver, unit, relocation.symbol);
    const bool is_writable = (section.flags & SHF_WRITE) != 0;
    const bool is_left_open = resolver.job.makes_program() && rule->machine == EM_X86_64 && !is_writable && symbol &&
                              symbol->is_undefined() && cannot_stay_undefined(resolver, rule->form, *symbol);
    if (!is_left_open &&
        (resolver.job.output_kind == Output::program || !is_refused(resolver, rule->form, is_writable, symbol)))
        return std::nullopt;

    constexpr auto absolute = elf::ObjectSymbol::Kind::absolute;
    const auto is_assigned_number = [&] {
        return symbol->state == Symbol::State::assigned &&
               (rule->form != Form::short_absolute || !is_alias(resolver.link, *symbol));
    };
    const bool is_number = symbol ? is_assigned_number() || (symbol->definition && symbol->definition->kind == absolute)
                                  : relocation.symbol == 0 || unit.object->symbol(relocation.symbol).kind == absolute;
    if (is_number || section.name == ".eh_frame") return std::nullopt;
    return rule->name;
}

}  // namespace linkcheck::link
