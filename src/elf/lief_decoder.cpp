#include "elf/compact_image.hpp"
#include "elf/dynamic.hpp"

#include <LIEF/ELF/Binary.hpp>
#include <LIEF/ELF/DynamicEntryRpath.hpp>
#include <LIEF/ELF/DynamicEntryRunPath.hpp>
#include <LIEF/ELF/DynamicSharedObject.hpp>
#include <LIEF/ELF/Parser.hpp>
#include <LIEF/ELF/SymbolVersionAux.hpp>
#include <LIEF/ELF/SymbolVersionAuxRequirement.hpp>
#include <LIEF/ELF/SymbolVersionDefinition.hpp>
#include <LIEF/ELF/SymbolVersionRequirement.hpp>
#include <LIEF/logging.hpp>

#include <mutex>

#include <elf.h>  // last: its macros collide with LIEF's names

namespace linkcheck::elf {
namespace {

std::unique_ptr<LIEF::ELF::Binary> parse(const std::vector<std::uint8_t>& image) {
    static std::once_flag silenced;
    std::call_once(silenced, [] { LIEF::logging::disable(); });
    LIEF::ELF::ParserConfig config;
    config.parse_relocations = false;
    config.parse_dyn_symbols = false;
    config.parse_symtab_symbols = false;
    config.parse_notes = false;
    config.parse_overlay = false;
    return LIEF::ELF::Parser::parse(image, config);
}

void add_entries(const LIEF::ELF::Binary& binary, DynamicFacts& facts) {
    using namespace LIEF::ELF;
    for (const DynamicEntry& entry : binary.dynamic_entries()) {
        if (const auto* soname = entry.cast<DynamicSharedObject>())
            facts.soname = soname->name();
        else if (const auto* rpath = entry.cast<DynamicEntryRpath>())
            facts.rpath = rpath->rpath();
        else if (const auto* runpath = entry.cast<DynamicEntryRunPath>())
            facts.runpath = runpath->runpath();
        else if (entry.tag() == DynamicEntry::TAG::FLAGS)
            facts.flags = entry.value();
        else if (entry.tag() == DynamicEntry::TAG::FLAGS_1)
            facts.flags_1 = entry.value();
    }
}

void add_versions(const LIEF::ELF::Binary& binary, DynamicFacts& facts) {
    constexpr unsigned index_mask = 0x7fff;
    for (const auto& file : binary.symbols_version_requirement())
        for (const auto& need : file.auxiliary_symbols())
            facts.version_needs.push_back({file.name(), need.name(),
                                           static_cast<std::uint16_t>(need.other() & index_mask),
                                           (need.flags() & VER_FLG_WEAK) != 0});
    for (const auto& definition : binary.symbols_version_definition())
        for (const auto& name : definition.symbols_aux())
            facts.version_definitions.push_back({name.name(), static_cast<std::uint16_t>(definition.ndx() & index_mask),
                                                 (definition.flags() & VER_FLG_BASE) != 0});
}

// LIEF stops at 1,000 entries, and reads a name a byte at a time.
std::vector<Needed> read_needed(const Headers& headers, const DynamicTags& tags) {
    const util::Bytes strings = tags.table(headers, DT_STRTAB);
    std::vector<Needed> needed;
    std::size_t bytes = 0;
    for (const auto& [tag, value] : tags.entries()) {
        if (tag != DT_NEEDED && tag != DT_FILTER && tag != DT_AUXILIARY) continue;
        const std::string_view name = bytes > most_name_bytes ? "" : strings.slice(value, most_name_bytes).c_string(0);
        bytes += name.size() + 1;
        using enum Needed::Kind;
        needed.push_back({std::string(name), tag == DT_NEEDED ? library : tag == DT_FILTER ? filter : auxiliary});
    }
    return needed;
}

}  // namespace

DynamicFacts decode_dynamic(const Headers& headers, const DynamicTags& tags) {
    DynamicFacts facts{.needed = read_needed(headers, tags)};
    if (const auto binary = parse(make_compact_image(headers, tags))) {
        add_entries(*binary, facts);
        add_versions(*binary, facts);
    }
    return facts;
}

}  // namespace linkcheck::elf
