#include "model/link/passes.hpp"
#include "model/link/resolver.hpp"
#include "util/path.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace linkcheck::link {
namespace {

void check_surroundings(const host::Machine& machine, const Scope& scope, Link& link) {
    if (link.job.linker.path.empty())
        link.faults.push_back({.kind = Fault::Kind::no_linker, .name = link.job.linker.name});
    const std::string directory(util::directory_name(link.job.output));
    if (!scope.not_built_yet && !machine.is_directory(directory) &&
        !machine.overlay().directories.contains(machine.tidy(directory)))
        link.faults.push_back({.kind = Fault::Kind::no_output_directory, .name = link.job.output, .path = directory});
    const auto is_output = [&](const Item& item) {
        return (item.kind == Item::Kind::file || item.kind == Item::Kind::source) &&
               machine.same_file(item.name, link.job.output);
    };
    // Only GCC and GNU ld check for that.
    const bool is_overwritten = (link.job.uses(Flavour::gnu) || !link.job.compiler_version.empty()) &&
                                machine.is_file(link.job.output) && std::ranges::any_of(link.job.items, is_output);
    const bool is_locked =
        machine.is_directory(directory) && !machine.is_writable(directory) && !machine.is_writable(link.job.output);
    const std::string_view trouble = machine.is_directory(link.job.output) ? "is a directory"
                                     : is_overwritten                      ? "is also an input"
                                     : is_locked ? "lies in a directory that this user cannot write to"
                                                 : "";
    if (!trouble.empty())
        link.faults.push_back({.kind = Fault::Kind::bad_output,
                               .name = link.job.output,
                               .path = link.job.output,
                               .detail = std::string(trouble)});
}

void resolve(Resolver& resolver) {
    const Job& job = resolver.job;
    if (job.is_order_sensitive())
        resolve_in_order(resolver);
    else if (job.uses(Flavour::lld))
        resolve_lazily(resolver);
    else
        resolve_by_rank(resolver);
    for (const Input& input : resolver.link.inputs)
        if (input.kind == Input::Kind::definition) resolver.assign(input.name);
}

// Before a build, only the shared libraries are there to be read, and any of them may turn out to be needed.
void take_libraries_only(Resolver& resolver) {
    for (std::uint32_t input = 0; input < resolver.link.inputs.size(); ++input)
        if (resolver.link.inputs[input].kind == Input::Kind::shared)
            resolver.link.libraries[resolver.library_for(input)].is_needed = true;
}

bool copies_dependencies(const Link& link, std::uint32_t library) {
    while (link.libraries[library].input == none) library = link.libraries[library].needed_by;
    return link.inputs[link.libraries[library].input].mode.copy_dt_needed;
}

// GNU ld lets a library's dependencies satisfy other libraries, but not objects: the output would not list them.
void bind_to_dependencies(Resolver& resolver) {
    Link& link = resolver.link;
    for (std::uint32_t library = 0; library < link.libraries.size(); ++library) {
        if (link.libraries[library].needed_by == none) continue;
        std::vector<SymbolId> served = resolver.offers_of(library);
        std::ranges::copy(resolver.commons_replaced_by(library), std::back_inserter(served));
        for (const SymbolId id : served) {
            const Symbol& symbol = resolver.symbols[id];
            const std::uint32_t user = symbol.state == Symbol::State::common ? symbol.owner : symbol.first_unit;
            // From 2.47, -u counts as an object's use of what a library uses too.
            const auto uses_it = [&](const Library& each) {
                return (each.is_needed || each.needed_by != none) && each.file->symbols.refers_to(symbol.key.name);
            };
            const bool is_demanded =
                symbol.is_forced && link.job.linker.is_at_least("2.47") && std::ranges::any_of(link.libraries, uses_it);
            if (user == none && !is_demanded) continue;
            if (copies_dependencies(link, library))
                link.libraries[library].is_needed = true;
            else
                link.undefined.push_back({symbol.key.name, symbol.key.version, {.unit = user}, false, true, library});
        }
        resolver.activate(library);
        resolver.add_imports(library);
    }
}

bool opens_dependencies(const Link& link) {
    const Job& job = link.job;
    return job.uses(Flavour::gnu) &&
           (!job.lets_libraries_leave_symbols() ||
            std::ranges::any_of(link.inputs, [](const Input& input) { return input.mode.copy_dt_needed; }));
}

// The linker did not look, but a dependency that defines the symbol still explains the failure.
void explain_by_dependencies(const host::Machine& machine, const Shelf& shelf, Link& link) {
    open_dependencies(machine, shelf, link);
    link.missing_dependencies.clear();
    for (Undefined& undefined : link.undefined) {
        const elf::HashedName name(undefined.name);
        const auto library = std::ranges::find_if(link.libraries, [&](const Library& candidate) {
            return candidate.needed_by != none && definition_in(*candidate.file, name, undefined.version);
        });
        if (library != link.libraries.end() && !undefined.is_hidden)
            undefined.only_in = static_cast<std::uint32_t>(library - link.libraries.begin());
    }
}

// Here mold looks for duplicates only as it prepares to optimise, from 2.37. From 2.41 it skips a pair of which just
// one is to be optimised.
void excuse_duplicates_in_partial_link(Link& link) {
    const Linker& linker = link.job.linker;
    if (!linker.is_at_least("2.37") || !link.is_optimised()) link.duplicates.clear();
    std::erase_if(link.duplicates, [&](const Duplicate& pair) {
        return linker.is_at_least("2.41") && link.units[pair.first].is_lto != link.units[pair.second].is_lto;
    });
}

}  // namespace

bool Link::has_fatal_fault() const {
    return std::ranges::any_of(faults, &Fault::is_fatal);
}

bool Link::has_unknown_input() const {
    return std::ranges::contains(inputs, Input::Kind::unknown, &Input::kind);
}

bool Link::is_optimised() const {
    return std::ranges::any_of(units, &Unit::is_lto);
}

bool Link::has_unread_assembly() const {
    const auto is_assembly = [](const elf::Section& section) { return section.name.starts_with(".gnu.lto_.asm"); };
    return std::ranges::any_of(units, [&](const Unit& unit) {
        return unit.is_lto && std::ranges::any_of(unit.object->sections, is_assembly);
    });
}

std::string Link::name_of(const Unit& unit) const {
    const std::string path = util::normal_path(inputs[unit.input].path);
    return unit.member.empty() ? path : fmt::format("{}({})", path, unit.member);
}

std::string Link::name_of(const Referrer& referrer) const {
    if (referrer.unit != none) return name_of(units[referrer.unit]);
    return referrer.library != none ? util::normal_path(libraries[referrer.library].path) : "";
}

Link simulate(const host::Machine& machine, const Shelf& shelf, Job job, const Scope& scope) {
    Link link{.job = std::move(job)};
    check_surroundings(machine, scope, link);
    if (link.job.linker.path.empty()) return link;
    gather_inputs(machine, shelf, scope, link);
    if (link.has_fatal_fault() || !scope.resolves_symbols) return link;

    Resolver resolver(machine, shelf, link);
    if (scope.not_built_yet) {
        take_libraries_only(resolver);
        if (opens_dependencies(link)) open_dependencies(machine, shelf, link);
        return link;
    }
    resolve(resolver);
    if (link.has_fatal_fault()) return link;
    link.resolved_symbols = true;
    if (link.job.output_kind == Output::relocatable) {
        if (link.job.uses(Flavour::mold)) excuse_duplicates_in_partial_link(link);
        return link;
    }
    // A source may use any library, so none can be taken as dropped.
    if (link.has_unknown_input() && !link.job.is_order_sensitive()) take_libraries_only(resolver);

    if (opens_dependencies(link)) {
        open_dependencies(machine, shelf, link);
        bind_to_dependencies(resolver);
    }
    follow_references(resolver);
    if (link.job.uses(Flavour::mold)) drop_libraries_without_live_uses(resolver);
    find_undefined_in_libraries(resolver);
    find_thread_local_mismatches(resolver);
    find_version_objections(resolver);
    if (link.job.has_fatal_warnings) find_warnings(resolver);
    if (link.job.uses(Flavour::mold)) drop_indirect_libraries(resolver);
    if (!link.undefined.empty() && !opens_dependencies(link)) explain_by_dependencies(machine, shelf, link);
    return link;
}

}  // namespace linkcheck::link
