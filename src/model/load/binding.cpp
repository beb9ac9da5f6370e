#include "model/load/binding.hpp"

#include "elf/relocations.hpp"
#include "util/parallel.hpp"

#include <elf.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

namespace linkcheck::load {
namespace {

using elf::SymbolUse;

// The definition in one file that satisfies a reference, which is unversioned if `version` is empty.
std::optional<elf::Symbol> match(const elf::File& file, const elf::HashedName& name, std::string_view version,
                                 bool is_musl) {
    constexpr std::uint16_t oldest_version = 2;
    std::optional<elf::Symbol> sole_default;
    std::size_t defaults = 0;
    for (std::uint32_t index = file.symbols.find(name); index != 0; index = file.symbols.find(name, index)) {
        const elf::Symbol symbol = file.symbols.at_without_name(index);
        if (is_musl) {
            if (!symbol.version_hidden) return symbol;
        } else if (!version.empty()) {
            const std::string_view defined = file.version_name(symbol.version);
            if (defined == version || (defined.empty() && !symbol.version_hidden)) return symbol;
        } else if (symbol.version <= oldest_version) {
            return symbol;
        } else if (!symbol.version_hidden && ++defaults == 1) {
            sole_default = symbol;
        }
    }
    return defaults == 1 ? sole_default : std::nullopt;
}

std::optional<Definition> find_musl_alias(const Process& process, std::string_view symbol) {
    if (process.libc != elf::Libc::musl || !process.interpreter) return std::nullopt;
    const elf::File& musl = *process.objects[*process.interpreter].file;
    const std::string plain = large_file_alias(musl, symbol);
    const auto found = plain.empty() ? std::nullopt : match(musl, elf::HashedName(plain), {}, true);
    return found ? std::optional(Definition{*process.interpreter, *found}) : std::nullopt;
}

std::vector<std::size_t> objects_of_last_stage(const Process& process) {
    std::vector<std::size_t> objects;
    for (const std::size_t index : process.stages.back().scope)
        if (process.objects[index].stage + 1 == process.stages.size()) objects.push_back(index);
    return objects;
}

constexpr std::size_t batch_size = 16;

// A look-up is a chain of reads that each miss the processor's cache. Several names take each step together.
void fetch_ahead(std::span<const elf::File* const> files, std::span<const elf::HashedName> names) {
    std::array<const elf::DynamicSymbols*, batch_size> likely{};
    for (std::size_t i = 0; i < names.size(); ++i) {
        const auto file =
            std::ranges::find_if(files, [&](const elf::File* each) { return each->symbols.may_define(names[i]); });
        if (file != files.end()) likely[i] = &(*file)->symbols;
    }
    using enum elf::DynamicSymbols::Step;
    for (const auto step : {bucket, chain, entry, text})
        for (std::size_t i = 0; i < names.size(); ++i)
            if (likely[i] != nullptr) likely[i]->prefetch(names[i], step);
}

// Whether a symbol is defined does not depend on the order of the scope, so the last provider is asked first.
KnownImports find_providers(const Process& process, const elf::File& file, std::span<const elf::Symbol> imports) {
    std::vector<const elf::File*> files;
    for (const std::size_t index : process.stages.back().scope) files.push_back(process.objects[index].file);
    KnownImports known{.count = imports.size()};
    std::size_t providers = 0;
    std::vector<elf::HashedName> names;
    names.reserve(imports.size());
    for (const elf::Symbol& symbol : imports) names.emplace_back(symbol.name);
    for (std::size_t i = 0; i < imports.size(); ++i) {
        if (i % batch_size == 0)
            fetch_ahead(files, std::span(names).subspan(i, std::min(batch_size, names.size() - i)));
        const elf::Symbol& symbol = imports[i];
        if (symbol.is_weak()) continue;
        const elf::HashedName& name = names[i];
        const std::string_view version = file.version_name(symbol.version);
        const auto provider = std::ranges::find_if(files, [&](const elf::File* candidate) {
            return candidate->symbols.may_define(name) &&
                   match(*candidate, name, version, process.libc == elf::Libc::musl);
        });
        if (provider == files.end()) {
            known.rest.push_back(symbol);
            continue;
        }
        if (static_cast<std::size_t>(provider - files.begin()) >= providers) ++providers;
        std::rotate(files.begin(), provider, provider + 1);
    }
    known.providers.assign(files.begin(), files.begin() + static_cast<std::ptrdiff_t>(providers));
    return known;
}

struct Troubles {
    std::vector<Reference> unresolved;
    std::vector<BadBinding> bad_bindings;
    std::size_t count = 0;
};

Reference reference_to(const Process& process, std::size_t requester, const elf::Symbol& symbol) {
    return {.requester = requester,
            .symbol = symbol,
            .version = process.objects[requester].file->version_name(symbol.version)};
}

// Only a relocation makes the loader look a symbol up.
void add_unresolved(const Process& process, std::size_t requester, std::span<const elf::Symbol> missing,
                    Troubles& troubles) {
    if (missing.empty()) return;
    const elf::File& file = *process.objects[requester].file;
    enum class Use : char { none, call, load };
    std::vector<Use> uses(std::ranges::max(missing, {}, &elf::Symbol::index).index + std::size_t{1});
    for (const SymbolUse& use : read_symbol_uses(*file.headers, file.tags))
        if (use.symbol < uses.size())
            uses[use.symbol] = std::max(uses[use.symbol], use.kind == SymbolUse::Kind::call ? Use::call : Use::load);
    for (const elf::Symbol& symbol : missing) {
        if (uses[symbol.index] == Use::none || find_musl_alias(process, symbol.name)) continue;
        Reference& reference = troubles.unresolved.emplace_back(reference_to(process, requester, symbol));
        reference.lazy = uses[symbol.index] == Use::call && !file.binds_now() && process.libc == elf::Libc::glibc;
    }
}

// A copy relocation looks past the program, for the variable that it copies.
void check_copies(const Process& process, Troubles& troubles) {
    const elf::File& program = *process.objects.front().file;
    for (const SymbolUse& use : read_symbol_uses(*program.headers, program.tags)) {
        if (use.kind != SymbolUse::Kind::copy) continue;
        Reference reference = reference_to(process, 0, program.symbols.at(use.symbol));
        const auto found = look_up(process, std::span(process.stages.back().scope).subspan(1), 0, reference.symbol);
        if (!found && !reference.symbol.is_weak()) troubles.unresolved.push_back(reference);
        if (!found || process.libc == elf::Libc::musl) continue;
        reference.provider = found->object;
        if (found->symbol.visibility == STV_PROTECTED)
            troubles.bad_bindings.push_back({BadBinding::Kind::copy_of_protected, reference,
                                             process.objects[found->object].file->needs_indirect_extern_access()});
        else if (found->symbol.size > reference.symbol.size)
            troubles.bad_bindings.push_back({BadBinding::Kind::copy_size_differs, reference});
    }
}

bool loader_says(const Process& process, std::string_view text) {
    return process.objects[*process.interpreter].file->bytes.contains(text);
}

// Before 2.30, the search for a versioned symbol ends at the file that the reference names, even for a weak one.
void check_named_files(const Process& process, std::size_t requester, Troubles& troubles) {
    if (process.glibc_minor == 0 || process.glibc_minor >= 30 || !loader_says(process, "with link time reference"))
        return;
    const elf::File& file = *process.objects[requester].file;
    const std::vector<std::size_t>& scope = process.stages.back().scope;
    std::vector<elf::Symbol> cut_off;
    for (const elf::Symbol& symbol : file.symbols.imports()) {
        const elf::VersionNeed* need = file.version_need(symbol.version);
        const auto named = need == nullptr ? std::nullopt : process.find_loaded(need->file);
        const auto last = named ? std::ranges::find(scope, *named) : scope.end();
        if (last == scope.end() || look_up(process, {scope.begin(), last + 1}, requester, symbol)) continue;
        if (symbol.is_weak() || look_up(process, scope, requester, symbol)) cut_off.push_back(symbol);
    }
    add_unresolved(process, requester, cut_off, troubles);
}

// Before 2.41, glibc dies on an assertion if a versioned reference lands in the very file that it names, and that
// file has no version table. RHEL 7's is built without assertions.
void check_version_tables(const Process& process, std::size_t requester, Troubles& troubles) {
    const elf::File& file = *process.objects[requester].file;
    const auto named_without_table = [&](const elf::VersionNeed& need) {
        const auto named = process.find_loaded(need.file);
        return named && !process.objects[*named].file->symbols.has_versions() ? named : std::nullopt;
    };
    if (process.libc != elf::Libc::glibc || process.glibc_minor >= 41 ||
        std::ranges::none_of(file.dynamic.version_needs,
                             [&](const auto& need) { return named_without_table(need).has_value(); }))
        return;
    if (process.interpreter && !loader_says(process, "version->filename == NULL")) return;
    for (const SymbolUse& use : read_symbol_uses(*file.headers, file.tags)) {
        Reference reference = reference_to(process, requester, file.symbols.at(use.symbol));
        const elf::VersionNeed* need = file.version_need(reference.symbol.version);
        if (need == nullptr) continue;
        const auto scope = std::span(process.stages.back().scope).subspan(use.kind == SymbolUse::Kind::copy ? 1 : 0);
        const auto found = look_up(process, scope, requester, reference.symbol);
        if (!found || found->object != named_without_table(*need)) continue;
        reference.provider = found->object;
        troubles.bad_bindings.push_back({BadBinding::Kind::version_table_missing, reference, true});
    }
}

Troubles bind_object(const Process& process, std::size_t object, std::span<const elf::File* const> sorted_scope,
                     const BindingMemo& memo) {
    const elf::File& file = *process.objects[object].file;
    if (file.is_outline) return {};  // the memo would outlive it
    bool is_fresh = false;
    const auto find_all = [&] {
        is_fresh = true;
        return find_providers(process, file, file.symbols.imports());
    };
    // musl matches by other rules, so its results are not shared.
    const KnownImports unshared = process.libc == elf::Libc::musl ? find_all() : KnownImports{};
    const KnownImports& known = is_fresh ? unshared : memo.get(&file, find_all);
    const auto is_in_scope = [&](const elf::File* provider) {
        return std::ranges::binary_search(sorted_scope, provider);
    };
    Troubles troubles{.count = known.count};
    if (is_fresh)
        add_unresolved(process, object, known.rest, troubles);
    else if (!std::ranges::all_of(known.providers, is_in_scope))
        add_unresolved(process, object, find_all().rest, troubles);
    else if (!known.rest.empty())
        add_unresolved(process, object, find_providers(process, file, known.rest).rest, troubles);
    if (object == 0 && file.is_program()) check_copies(process, troubles);
    check_named_files(process, object, troubles);
    check_version_tables(process, object, troubles);
    return troubles;
}

}  // namespace

std::optional<Definition> look_up(const Process& process, std::span<const std::size_t> scope, std::size_t requester,
                                  const elf::Symbol& symbol) {
    const elf::File& file = *process.objects[requester].file;
    const bool is_musl = process.libc == elf::Libc::musl;
    const bool is_symbolic = !is_musl && (file.tags.value(DT_SYMBOLIC) || (file.dynamic.flags & DF_SYMBOLIC) != 0);
    if (symbol.is_defined() && requester != 0 &&
        (symbol.binding == STB_LOCAL || (!is_musl && symbol.visibility != STV_DEFAULT) || is_symbolic))
        return Definition{requester, symbol};
    const elf::HashedName name(symbol.name);
    for (const std::size_t candidate : scope)
        if (const auto found =
                match(*process.objects[candidate].file, name, file.version_name(symbol.version), is_musl))
            return Definition{candidate, *found};
    return find_musl_alias(process, symbol.name);
}

void check_versions(Process& process) {
    if (process.libc == elf::Libc::musl) return;
    for (const std::size_t requester : objects_of_last_stage(process))
        for (const elf::VersionNeed& need : process.objects[requester].file->dynamic.version_needs) {
            const auto library = process.find_loaded(need.file);
            if (!library) {
                if (process.has_program && process.stages.back().complete)
                    process.missing_versions.push_back({requester, library, &need});
                continue;
            }
            const elf::DynamicFacts& defined = process.objects[*library].file->dynamic;
            if (!defined.defines_version(need.version))
                process.missing_versions.push_back(
                    {requester, library, &need, !need.weak && !defined.version_definitions.empty()});
        }
}

void bind_unbuilt(Process& process, const Unbuilt& unbuilt) {
    std::erase_if(process.unresolved,
                  [&](const Reference& reference) { return unbuilt.defines(reference.symbol.name); });
    for (const elf::Symbol& symbol : unbuilt.imports)
        if (!look_up(process, process.stages.back().scope, 0, symbol))
            process.unresolved.push_back(reference_to(process, 0, symbol));
}

void bind_symbols(Process& process, const BindingMemo& memo) {
    std::vector<const elf::File*> files;
    for (const std::size_t index : process.stages.back().scope) files.push_back(process.objects[index].file);
    std::ranges::sort(files);
    const std::vector<std::size_t> objects = objects_of_last_stage(process);
    std::vector<Troubles> troubles(objects.size());
    const auto bind = [&](std::size_t i) { troubles[i] = bind_object(process, objects[i], files, memo); };
    constexpr std::size_t worth_threads = 12;
    std::vector<std::size_t> turns(objects.size());
    std::ranges::iota(turns, 0);
    if (objects.size() >= worth_threads) {
        // The largest first, so that the others fill the time that they take.
        std::ranges::sort(turns, std::greater{},
                          [&](std::size_t i) { return process.objects[objects[i]].file->bytes.size(); });
        util::parallel_for(turns.size(), [&](std::size_t turn) { bind(turns[turn]); });
    } else {
        std::ranges::for_each(turns, bind);
    }
    for (const Troubles& found : troubles) {
        process.unresolved.insert(process.unresolved.end(), found.unresolved.begin(), found.unresolved.end());
        process.bad_bindings.insert(process.bad_bindings.end(), found.bad_bindings.begin(), found.bad_bindings.end());
        process.bound_count += found.count;
    }
}

void record_bindings(Process& process) {
    // An STB_GNU_UNIQUE symbol has one instance, even across RTLD_LOCAL.
    std::map<std::string_view, std::size_t> unique;
    for (const Reference& earlier : process.bindings)
        if (earlier.symbol.binding == STB_GNU_UNIQUE && earlier.provider)
            unique.emplace(earlier.symbol.name, *earlier.provider);
    for (const std::size_t requester : objects_of_last_stage(process)) {
        const elf::File& file = *process.objects[requester].file;
        std::set<std::uint32_t> seen{0};
        for (const SymbolUse& use : read_symbol_uses(*file.headers, file.tags)) {
            if (!seen.insert(use.symbol).second) continue;
            Reference reference = reference_to(process, requester, file.symbols.at(use.symbol));
            const auto scope =
                std::span(process.stages.back().scope).subspan(use.kind == SymbolUse::Kind::copy ? 1 : 0);
            if (const auto found = look_up(process, scope, requester, reference.symbol))
                reference.provider = found->symbol.binding == STB_GNU_UNIQUE && process.libc == elf::Libc::glibc
                                         ? unique.emplace(reference.symbol.name, found->object).first->second
                                         : found->object;
            process.bindings.push_back(reference);
        }
    }
}

}  // namespace linkcheck::load
