#include "checks/symbols/symbol_causes.hpp"

#include "checks/cures/load_cures.hpp"
#include "util/path.hpp"
#include "util/text.hpp"

#include <elf.h>

#include <algorithm>
#include <set>

namespace linkcheck::checks {
namespace {

using load::Reference;
using Kind = SymbolCause::Kind;
using References = std::span<const Reference>;

constexpr std::size_t most_symbols_compared = 24;

bool supplies(const elf::File& file, const Reference& reference) {
    return file.symbols.defines(reference.symbol.name) &&
           (reference.version.empty() || file.dynamic.version_definitions.empty() ||
            file.dynamic.defines_version(reference.version));
}

// The libraries that may be to blame: those that the object needs, and in a whole process the rest of its scope.
std::vector<std::size_t> suspects(const LoadCase& load, std::size_t requester) {
    const load::Process& process = load.process;
    std::vector<std::size_t> libraries = load.direct_dependencies(requester);
    if (process.has_program)
        for (const std::size_t object : process.stages[process.objects[requester].stage].scope)
            if (object != requester && !std::ranges::contains(libraries, object)) libraries.push_back(object);
    return libraries;
}

// In a bare library, only a C++ function of a library's own can show a mismatch: the host may supply any other.
bool can_show_mismatch(std::string_view symbol) {
    return symbol.starts_with("_Z") &&
           !util::starts_with_any(symbol, {"_ZSt", "_ZNS", "_ZNKS", "_Zn", "_Zd", "_ZN9__gnu", "_ZNK9__gnu"});
}

// In the library that is already blamed for being another copy, or else in all that may be.
void find_near_symbol(const LoadCase& load, References references, SymbolCause& cause) {
    const bool is_whole = load.process.has_program;
    std::vector<const Reference*> wanted;
    for (const Reference& reference : references)
        if (wanted.size() < most_symbols_compared && (is_whole || can_show_mismatch(reference.symbol.name)))
            wanted.push_back(&reference);
    if (wanted.empty()) return;
    // --as-needed drops a library whose symbols all differ, but an earlier import may have loaded it.
    const std::size_t requester = references.front().requester;
    std::vector<std::size_t> libraries = suspects(load, requester);
    for (const std::size_t object : load.process.order)
        if (can_show_mismatch(wanted.front()->symbol.name) &&
            load.process.objects[object].stage < load.process.objects[requester].stage &&
            !std::ranges::contains(libraries, object))
            libraries.push_back(object);
    if (cause.kind == Kind::other_copy) libraries = {*cause.library};
    for (const std::size_t library : libraries) {
        std::vector<std::string_view> defined;
        // Each library has its own instances of templates and inline functions, which say nothing about it.
        for (const elf::Symbol& symbol : load.file(library).symbols.exports())
            if (symbol.binding == STB_GLOBAL || symbol.name.starts_with("_ZTV")) defined.push_back(symbol.name);
        for (const Reference* reference : wanted) {
            const auto near = nearest_symbol(reference->symbol.name, defined);
            if (!near || (!cause.near.empty() && cause.difference <= near->difference)) continue;
            cause = {Kind::near_symbol, reference, library, std::string(defined[near->index]), near->difference};
        }
        if (cause.near.empty()) continue;
        std::vector<std::string_view> used;
        for (const elf::Symbol& symbol : load.file(requester).symbols.imports()) used.push_back(symbol.name);
        cause.difference = confirmed(cause.difference, used, defined);
        return;
    }
}

void find_other_copy(const LoadCase& load, References references, SymbolCause& cause) {
    const std::size_t requester = references.front().requester;
    std::vector<std::size_t> libraries = cause.library ? std::vector{*cause.library} : suspects(load, requester);
    std::erase_if(libraries, [&](std::size_t library) {
        return library == 0 || (!load.process.has_program && !cause.library && load.process.is_system(library));
    });
    std::set<std::string, std::less<>> names;
    for (const std::size_t library : libraries) names.insert(load.name(library));
    if (names.empty()) return;
    std::set<std::string, std::less<>> promising;
    const auto suits = [&](const elf::File& file) { return supplies(file, *cause.reference); };
    for (const std::string& path :
         files_near(load, requester, [&](std::string_view name) { return names.contains(name); }))
        if (const elf::File* file = load.context.file(path); file != nullptr && suits(*file))
            promising.emplace(util::base_name(path));
    for (const std::size_t library : libraries) {
        if (!promising.contains(load.name(library))) continue;
        cause.copies = other_copies(load, requester, load.name(library),
                                    [&](const elf::File& file) { return &file != &load.file(library) && suits(file); });
        if (cause.copies.empty()) continue;
        cause.kind = Kind::other_copy;
        cause.library = library;
        return;
    }
}

void find_unreachable_definition(const LoadCase& load, SymbolCause& cause) {
    const load::Process& process = load.process;
    const Reference& reference = *cause.reference;
    const std::vector<std::size_t>& scope = process.stages[process.objects[reference.requester].stage].scope;
    for (const std::size_t object : process.order) {
        if (object == reference.requester || process.is_companion(object) ||
            !load.file(object).symbols.defines(reference.symbol.name))
            continue;
        const bool is_in_scope = std::ranges::contains(scope, object);
        if (!is_in_scope && process.objects[object].stage > process.objects[reference.requester].stage) continue;
        cause.kind = is_in_scope ? Kind::hidden_version : Kind::out_of_scope;
        cause.library = object;
        return;
    }
    if (!load.context.investigate || !process.has_program) return;
    std::vector<std::size_t> objects = load.direct_dependencies(reference.requester);
    objects.push_back(0);
    for (const std::size_t object : objects)
        for (const elf::Symbol& symbol : elf::read_static_symbols(*load.file(object).headers))
            if (symbol.is_defined() && symbol.name == reference.symbol.name && object != reference.requester) {
                cause.kind = Kind::not_exported;
                cause.library = object;
                return;
            }
}

}  // namespace

bool SymbolCause::is_mismatch() const {
    if (kind == Kind::near_symbol)
        return difference != Difference::wants_cxx_linkage && difference != Difference::wants_c_linkage;
    return kind == Kind::other_copy || kind == Kind::named_library;
}

std::optional<SymbolCause> shared_cause(const LoadCase& load, const SymbolCause& known, References references) {
    if (known.kind != Kind::other_copy) return std::nullopt;
    const elf::File& copy = *load.context.file(known.copies.front());
    if (!supplies(copy, references.front()) ||
        !std::ranges::contains(suspects(load, references.front().requester), *known.library))
        return std::nullopt;
    return SymbolCause{
        .kind = Kind::other_copy, .reference = &references.front(), .library = known.library, .copies = known.copies};
}

SymbolCause find_symbol_cause(const LoadCase& load, References references) {
    SymbolCause cause{.reference = &references.front()};
    const elf::File& file = load.file(references.front().requester);
    for (const Reference& reference : references)
        if (const elf::VersionNeed* need = file.version_need(reference.symbol.version))
            if (const auto named = load.process.find_loaded(need->file); named && !cause.library)
                cause = {Kind::named_library, &reference, named};
    if (!cause.library) find_unreachable_definition(load, cause);
    if (cause.kind == Kind::out_of_scope) return cause;
    // To compare names with those of every library takes far longer than to look for another copy.
    if (cause.kind == Kind::unknown && load.context.investigate) find_other_copy(load, references, cause);
    if (cause.kind == Kind::other_copy) {
        find_near_symbol(load, references, cause);
        if (cause.kind == Kind::other_copy) return cause;
    }
    if (cause.kind == Kind::unknown || cause.kind == Kind::named_library) find_near_symbol(load, references, cause);
    // Another copy with typeinfo is another build, which the object was never made for.
    if (!load.context.investigate || cause.kind == Kind::unknown || cause.difference == Difference::no_rtti)
        return cause;
    find_other_copy(load, references, cause);
    if (cause.kind != Kind::near_symbol || !cause.reference->version.empty()) return cause;
    // The very symbol, in another copy of any library, is better evidence than a like one.
    SymbolCause exact{.reference = cause.reference};
    find_other_copy(load, references, exact);
    return exact.kind == Kind::other_copy ? exact : cause;
}

}  // namespace linkcheck::checks
