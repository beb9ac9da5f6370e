// The symbols that no file holds: those that options, scripts and the linker itself define or demand.
#include "model/link/resolver.hpp"
#include "util/text.hpp"
#include "util/word_list.hpp"

#include <algorithm>
#include <fnmatch.h>

namespace linkcheck::link {
namespace {

// Besides those of GNU ld's default script, which it is asked for.
constexpr std::string_view linker_made_symbols =
    "_GLOBAL_OFFSET_TABLE_ _DYNAMIC _PROCEDURE_LINKAGE_TABLE_ _TLS_MODULE_BASE_ __ehdr_start __executable_start "
    "__GNU_EH_FRAME_HDR __bss_start* __bss_end* _edata edata _end end __end__ _etext etext __etext __preinit_array_* "
    "__init_array_* __fini_array_* __rela_iplt_* __rel_iplt_* __exidx_* __global_pointer$ .TOC. _SDA_BASE_ _gp*";

// GNU ld's script for a shared library lacks these.
constexpr std::string_view for_programs_only = "__preinit_array_* __init_array_* __fini_array_*";

// In a program, thread-local accesses are rewritten so that these are never called.
constexpr std::string_view relaxed_away = "__tls_get_addr ___tls_get_addr __tls_get_offset";

}  // namespace

SymbolId Resolver::force(std::string_view name) {
    const SymbolId id = intern({name, {}});
    symbols[id].is_forced = true;
    seek(id);
    return id;
}

SymbolId Resolver::want(std::string_view wrapped_name) {
    const SymbolId id = intern({wrapped_name, {}});
    symbols[id].is_wrapped = true;
    seek(id);
    return id;
}

std::vector<SymbolId> Resolver::force_command_line_symbols() {
    std::vector<SymbolId> forced;
    for (const std::string& name : job.undefined) forced.push_back(force(name));
    for (const std::string& name : job.required) required.push_back(forced.emplace_back(force(name)));
    for (const std::string& pattern : job.undefined_patterns)
        for (std::uint32_t input = 0; input < link.inputs.size(); ++input)
            for (const elf::Archive::IndexEntry& entry : contents_of(input))
                if (fnmatch(pattern.c_str(), std::string(entry.symbol).c_str(), 0) == 0)
                    forced.push_back(force(entry.symbol));
    if (!job.entry.empty())
        forced.push_back(force(job.entry));
    else if (job.makes_program())
        forced.push_back(force("_start"));
    return forced;
}

void Resolver::assign(std::string_view name) {
    Symbol& symbol = symbols[intern({name, {}})];
    symbol.state = Symbol::State::assigned;
    symbol.owner = none;
}

std::vector<SymbolId> Resolver::add_statement(const Input& input) {
    if (input.kind == Input::Kind::reference) return {force(input.name)};
    if (input.kind == Input::Kind::provision) return {};
    std::vector<SymbolId> wanted;
    for (const std::string_view term : util::split(input.path, " +-*/&|<>()~,")) {
        const bool is_number = term.front() >= '0' && term.front() <= '9';
        const bool is_function = input.path.contains(std::string(term) + "(");
        if (!is_number && !is_function && term != ".") required.push_back(wanted.emplace_back(force(term)));
    }
    return wanted;
}

bool Resolver::is_provided_by_linker(std::string_view name) const {
    if (name == "_DYNAMIC" && job.is_static && job.output_kind == Output::program) return job.uses(Flavour::mold);
    if (job.uses(Flavour::gnu) && job.output_kind == Output::shared && util::in_word_list(for_programs_only, name) &&
        !link.has_own_layout)
        return false;
    if (util::in_word_list(linker_made_symbols, name) || job.linker.provided.contains(name)) return true;
    if (job.makes_program() && util::in_word_list(relaxed_away, name)) return true;
    if (name == "__dso_handle" && !job.is_order_sensitive()) return true;
    const auto provides = [&](const Input& input) {
        if (input.kind == Input::Kind::device_link) return name.starts_with("__cudaRegisterLinkedBinary");
        return input.kind == Input::Kind::provision && input.name == name;
    };
    if (std::ranges::any_of(link.inputs, provides)) return true;
    if (!util::starts_with_any(name, {"__start_", "__stop_"})) return false;
    const std::string_view section = name.substr(name.find('_', 2) + 1);
    return link.has_own_layout || std::ranges::any_of(link.units, [&](const Unit& unit) {
               return unit.is_lto || std::ranges::contains(unit.object->sections, section, &elf::Section::name);
           });
}

}  // namespace linkcheck::link
