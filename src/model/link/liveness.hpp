#pragma once

#include "model/link/resolver.hpp"

#include <functional>

namespace linkcheck::link {

// For a unit's definition: by its visibility, a version script or --exclude-libs.
bool is_made_local(const Link& link, const Symbol& symbol);
bool is_from_excluded_archive(const Link& link, const Unit& unit);  // by --exclude-libs

// Whether the symbol, defined in a unit, goes into the output's dynamic symbol table. A program exports what a library
// uses, and what it defines in a library's stead.
bool is_exported(const Resolver& resolver, const Symbol& symbol);

// The symbol that a relocation of this unit names; null for a local one.
const Symbol* global_of(const Resolver& resolver, const Unit& unit, std::uint32_t index);

// Calls `visit(unit, section, relocation)` for each relocation that the linker applies. With `collects_garbage`, those
// are the ones in sections that --gc-sections keeps.
using RelocationVisitor = std::function<void(std::uint32_t, const elf::Section&, const elf::Relocation&)>;
void visit_relocations(const Resolver& resolver, bool collects_garbage, const RelocationVisitor& visit);

// Which sections --gc-sections keeps, by unit and section number.
std::vector<std::vector<bool>> kept_sections(const Resolver& resolver);

}  // namespace linkcheck::link
