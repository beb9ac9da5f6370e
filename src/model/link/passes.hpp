#pragma once

#include "model/link/link.hpp"

// The steps of `simulate`, in their order.
namespace linkcheck::link {

class Resolver;

// Fills in the target, the search directories and the inputs.
void gather_inputs(const host::Machine& machine, const Shelf& shelf, const Scope& scope, Link& link);

// What keeps the linker from using an object or a member; only the kind and the details of the fault are set.
std::optional<Fault> object_fault(const Link& link, std::string_view bytes, const elf::Object* object);

// Each takes the inputs as its linkers do, and leaves the units and the libraries in the link.
void resolve_in_order(Resolver& resolver);
void resolve_lazily(Resolver& resolver);
void resolve_by_rank(Resolver& resolver);

// Adds the libraries that the needed ones depend on, sought as GNU ld seeks them.
void open_dependencies(const host::Machine& machine, const Shelf& shelf, Link& link);

// Reads the relocations: which undefined symbols are really used, and which code cannot be relocated.
void follow_references(Resolver& resolver);

// From 2.41, mold drops a library whose uses --gc-sections removes, before it checks the libraries' symbols.
void drop_libraries_without_live_uses(Resolver& resolver);

void find_undefined_in_libraries(Resolver& resolver);
void find_thread_local_mismatches(Resolver& resolver);
void find_version_objections(Resolver& resolver);

// Those of the linker's warnings that are common in builds with --fatal-warnings.
void find_warnings(Resolver& resolver);

// mold keeps a library that only another one uses just for as long as it checks their symbols.
void drop_indirect_libraries(Resolver& resolver);

}  // namespace linkcheck::link
