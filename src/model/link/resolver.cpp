#include "model/link/resolver.hpp"

#include "model/link/passes.hpp"
#include "util/path.hpp"

#include <algorithm>
#include <elf.h>
#include <utility>

namespace linkcheck::link {
namespace {

using State = Symbol::State;
using Kind = elf::ObjectSymbol::Kind;

// A strong definition beats a common symbol, which beats a weak definition; for mold, the weak one comes second.
int precedence(const Job& job, State state) {
    if (job.uses(Flavour::mold) && state == State::weak)
        state = State::common;
    else if (job.uses(Flavour::mold) && state == State::common)
        state = State::weak;
    return static_cast<int>(state);
}

// `name@@VERSION` also defines `name@VERSION`, so the two clash even in one unit; for mold, only from release 3.
bool clashes(const Job& job, const Symbol& symbol, std::uint32_t unit, const elf::ObjectSymbol& second) {
    const elf::ObjectSymbol& first = *symbol.definition;
    if (symbol.key.version.empty() || first.name == second.name) return symbol.owner != unit;
    if (job.uses(Flavour::mold) && !job.linker.is_at_least("3")) return false;
    return symbol.owner != unit || first.section != second.section || first.value != second.value;
}

// Whether one of two strong definitions is gone before the linker looks for duplicates. mold looks only after it has
// optimised, but before too from 2.37, though from 2.41 not at an LTO object beside machine code. Early GNU ld lets
// machine code override an earlier LTO object's.
bool is_optimised_away(const Job& job, const Unit& first, const Unit& second) {
    if (job.uses(Flavour::mold))
        return second.is_lto && (!job.linker.is_at_least("2.37") || (job.linker.is_at_least("2.41") && !first.is_lto));
    return job.uses(Flavour::gnu) && !job.linker.is_at_least("2.32") && first.is_lto && !second.is_lto;
}

}  // namespace

SymbolName SymbolName::parse(std::string_view text) {
    const std::size_t at = text.find('@');
    if (at == std::string_view::npos) return {text, {}};
    return {text.substr(0, at), text.substr(text.rfind('@') + 1)};
}

std::optional<elf::Symbol> definition_in(const elf::File& library, const elf::HashedName& name,
                                         std::string_view version) {
    for (auto index = library.symbols.find(name); index != 0; index = library.symbols.find(name, index)) {
        const elf::Symbol symbol = library.symbols.at(index);
        if (!symbol.is_defined()) continue;
        if (version.empty() ? !symbol.version_hidden : library.version_name(symbol.version) == version) return symbol;
    }
    return std::nullopt;
}

Resolver::Resolver(const host::Machine& host_machine, const Shelf& files, Link& result)
    : machine(host_machine), shelf(files), link(result), job(result.job) {
    for (const std::string& name : job.wrapped) {
        wraps_[name] = link.names.emplace_back("__wrap_" + name);
        wraps_[link.names.emplace_back("__real_" + name)] = name;
    }
}

SymbolId Resolver::intern(const SymbolName& key) {
    const auto [entry, is_new] = ids_.try_emplace(key, static_cast<SymbolId>(symbols.size()));
    if (is_new) symbols.push_back({.key = key});
    return entry->second;
}

const Symbol* Resolver::find(const SymbolName& key) const {
    const auto entry = ids_.find(key);
    return entry == ids_.end() ? nullptr : &symbols[entry->second];
}

const Symbol* Resolver::find_for_archive(std::string_view entry) const {
    const SymbolName key = SymbolName::parse(entry);
    const Symbol* symbol = find(key);
    return (!symbol || !symbol->is_wanted()) && entry.contains("@@") ? find({key.name, {}}) : symbol;
}

std::string_view Resolver::after_wrapping(std::string_view name) const {
    const auto wrap = wraps_.empty() ? wraps_.end() : wraps_.find(name);
    return wrap == wraps_.end() ? name : wrap->second;
}

void Resolver::report(std::uint32_t input, std::string_view member, Fault fault) {
    const Input& source = link.inputs[input];
    const auto earlier = std::ranges::find(link.faults, source.path, &Fault::path);
    if (earlier != link.faults.end()) {
        earlier->is_fatal |= fault.is_fatal;
        return;
    }
    fault.name = source.name;
    fault.argument = source.argument;
    fault.path = source.path;
    fault.member = member;
    fault.mode = source.mode;
    link.faults.push_back(std::move(fault));
}

std::optional<std::uint32_t> Resolver::add_object(std::uint32_t input) {
    return add_unit(input, {}, *shelf.object(link.inputs[input].file->bytes));
}

std::optional<std::uint32_t> Resolver::add_member(std::uint32_t input, std::uint32_t member) {
    if (!members_.insert((std::uint64_t{input} << 32U) | member).second) return std::nullopt;
    const Input& source = link.inputs[input];
    if (!source.archive) return add_object(input);
    if (member == elf::Archive::lost) {
        report(input, {}, {.kind = Fault::Kind::bad_archive});
        return std::nullopt;
    }
    const std::string_view name = source.archive->members[member].name;
    const auto bytes = shelf.member_bytes(machine, source.path, *source.archive, member);
    const elf::Object* object = shelf.object(bytes.value_or(""));
    if (bytes && !object && job.uses(Flavour::mold)) return std::nullopt;
    // It is too late to optimise this one, and only newer GNU ld then turns to its machine code.
    if (has_optimised && object && object->lto && !(object->lto->has_machine_code && job.linker.is_at_least("2.43")))
        return std::nullopt;
    const auto fault = bytes ? object_fault(link, *bytes, object) : Fault{.kind = Fault::Kind::missing_member};
    if (fault) report(input, name, *fault);
    if (fault && fault->is_fatal) return std::nullopt;
    return add_unit(input, name, *object);
}

void Resolver::discard_repeated_groups(Unit& unit) {
    unit.discarded.resize(unit.object->sections.size());
    for (const elf::Object::Group& group : unit.object->groups) {
        if (groups_.insert(group.signature).second) continue;
        for (std::uint64_t offset = 0; offset < group.members.size(); offset += 4)
            if (const std::uint32_t section = group.members.u32(offset); section < unit.discarded.size())
                unit.discarded[section] = true;
    }
}

std::uint32_t Resolver::add_unit(std::uint32_t input, std::string_view member, const elf::Object& object) {
    const auto number = static_cast<std::uint32_t>(link.units.size());
    Unit& unit = link.units.emplace_back(input, member, &object, visible_symbols(job, object));
    unit.is_lto = object.lto && unit.symbols.data() == object.lto->symbols.data();
    if (!unit.is_lto) discard_repeated_groups(unit);
    unit.symbol_ids.reserve(unit.symbols.size());
    for (const elf::ObjectSymbol& entry : unit.symbols) {
        const bool is_reference = entry.kind == Kind::undefined;
        const bool is_default_version = !is_reference && entry.name.contains("@@");
        const SymbolName key = SymbolName::parse(is_reference ? after_wrapping(entry.name) : entry.name);
        const SymbolId id = intern(is_default_version ? SymbolName{key.name, {}} : key);
        unit.symbol_ids.push_back(id);
        symbols[id].is_hidden |= entry.visibility == STV_HIDDEN || entry.visibility == STV_INTERNAL;
        symbols[id].is_protected |= entry.visibility == STV_PROTECTED;
        if (is_reference || (entry.kind == Kind::defined && !unit.is_lto && unit.discarded[entry.section])) continue;
        define(id, number, entry);
        if (is_default_version) define(intern(key), number, entry);
    }
    return number;
}

void Resolver::define(SymbolId id, std::uint32_t unit, const elf::ObjectSymbol& definition) {
    Symbol& symbol = symbols[id];
    const State state = definition.kind == Kind::common ? State::common
                        : definition.is_weak            ? State::weak
                                                        : State::strong;
    if (state == State::strong && symbol.state == State::strong) {
        const bool is_same_number = definition.kind == Kind::absolute && symbol.definition->kind == Kind::absolute &&
                                    definition.value == symbol.definition->value;
        const bool is_dropped = is_optimised_away(job, link.units[symbol.owner], link.units[unit]);
        if (!is_same_number && !is_dropped && !job.allows_duplicates && clashes(job, symbol, unit, definition))
            link.duplicates.push_back(
                {symbol.key.name, symbol.owner, unit, definition.kind == Kind::defined ? definition.section : none});
    }
    if (state == State::common && job.uses(Flavour::gnu) && symbol.state < State::common) {
        const auto library =
            std::ranges::find_if(active_, [&](std::uint32_t each) { return replaces_common(each, symbol); });
        if (library != active_.end() && symbol.state <= State::shared) {
            symbol.state = State::shared;
            symbol.owner = *library;
            return;
        }
        commons_.push_back(id);
        if (!std::exchange(symbol.was_opened, true)) ++opened;
    }
    if (precedence(job, state) <= precedence(job, symbol.state)) return;
    symbol.state = state;
    symbol.owner = unit;
    symbol.definition = &definition;
    symbol.is_function = definition.is_function;
}

bool Resolver::bind(Symbol& symbol, const elf::HashedName& name, std::uint32_t library) {
    if (symbol.is_hidden) note_use(symbol);
    if (!symbol.is_undefined() || symbol.is_hidden) return false;
    const auto definition = definition_in(*link.libraries[library].file, name, symbol.key.version);
    if (!definition) return false;
    symbol.state = State::shared;
    symbol.owner = library;
    symbol.is_function = definition->type == STT_FUNC || definition->type == STT_GNU_IFUNC;
    note_use(symbol);
    return true;
}

void Resolver::note_use(Symbol& symbol) {
    const bool is_gold = job.uses(Flavour::gold);
    const bool opens = is_gold ? symbol.is_undefined() && symbol.is_mentioned_by_unit : symbol.is_wanted();
    if (opens && !std::exchange(symbol.was_opened, true)) ++opened;
    // gold keeps a library from the moment that it meets an object's reference, even if a later object overrides it.
    if (!is_gold || (symbol.first_unit == none && !symbol.was_strong_first)) return;
    if (symbol.state == State::shared)
        link.libraries[symbol.owner].is_needed = true;
    else if (const auto met = symbol.is_hidden && symbol.is_undefined() ? in_active_library(symbol.key) : std::nullopt)
        link.libraries[met->library].is_needed = true;
}

void Resolver::seek(SymbolId id) {
    Symbol& symbol = symbols[id];
    if (symbol.is_hidden && symbol.state == State::shared) symbol.state = State::undefined;
    if (!std::exchange(symbol.was_sought, true) && symbol.is_undefined()) {
        const elf::HashedName name(symbol.key.name);
        if (std::ranges::none_of(active_, [&](std::uint32_t library) { return bind(symbol, name, library); }))
            pending_.push_back({id, name});
    }
    note_use(symbol);
}

std::optional<SymbolId> Resolver::add_reference(std::uint32_t unit, std::size_t index) {
    const elf::ObjectSymbol& entry = link.units[unit].symbols[index];
    if (entry.kind != Kind::undefined) return std::nullopt;
    const SymbolId id = link.units[unit].symbol_ids[index];
    // Before release 13, lld makes a strong reference of any that it wraps.
    const bool is_strong = !entry.is_weak || (job.uses(Flavour::lld) && !job.linker.is_at_least("13") &&
                                              std::ranges::contains(job.wrapped, entry.name));
    if (is_strong && symbols[id].first_unit == none) symbols[id].first_unit = unit;
    Symbol& symbol = symbols[id];
    const bool follows_library =
        !symbol.is_mentioned_by_unit && symbol.first_library != none && !symbol.is_first_import_weak;
    symbol.was_strong_first |= follows_library;
    symbol.is_mentioned_by_unit = true;
    symbol.is_used_by_code |= !entry.is_weak && !link.units[unit].is_lto;
    seek(id);
    // gold takes that symbol for the library's own, and so keeps the library.
    if (follows_library && entry.is_weak && symbol.is_undefined() && job.uses(Flavour::gold))
        link.libraries[symbol.first_library].is_needed = true;
    return id;
}

void Resolver::add_references(std::optional<std::uint32_t> unit) {
    for (std::size_t index = 0; unit && index < link.units[*unit].symbols.size(); ++index) add_reference(*unit, index);
}

std::uint32_t Resolver::library_for(std::uint32_t input) {
    const Input& source = link.inputs[input];
    std::string name = source.file->dynamic.soname;
    if (name.empty()) name = source.name.starts_with("-l") ? util::base_name(source.path) : source.path;
    const auto [entry, is_new] =
        libraries_by_name_.try_emplace(name, static_cast<std::uint32_t>(link.libraries.size()));
    if (is_new) link.libraries.push_back({.path = source.path, .name = name, .file = source.file, .input = input});
    return entry->second;
}

bool Resolver::is_active(std::uint32_t library) const {
    return std::ranges::contains(active_, library);
}

std::optional<LibraryDefinition> Resolver::in_active_library(const SymbolName& key) const {
    const elf::HashedName name(key.name);
    for (const std::uint32_t library : active_)
        if (const auto symbol = definition_in(*link.libraries[library].file, name, key.version))
            return LibraryDefinition{library, *symbol};
    return std::nullopt;
}

std::vector<SymbolId> Resolver::offers_of(std::uint32_t library) {
    std::erase_if(pending_, [&](const Pending& entry) { return !symbols[entry.id].is_undefined(); });
    std::vector<SymbolId> offers;
    for (const auto& [id, name] : pending_)
        if (!symbols[id].is_hidden && definition_in(*link.libraries[library].file, name, symbols[id].key.version))
            offers.push_back(id);
    return offers;
}

bool Resolver::replaces_common(std::uint32_t library, const Symbol& symbol) const {
    const elf::File& file = *link.libraries[library].file;
    const auto definition = definition_in(file, elf::HashedName(symbol.key.name), {});
    return definition && !symbol.is_hidden && !definition->is_weak() && definition->type == STT_OBJECT &&
           !file.headers->at_address(definition->value).empty();
}

std::vector<SymbolId> Resolver::commons_replaced_by(std::uint32_t library) const {
    std::vector<SymbolId> replaced;
    for (const SymbolId id : commons_)
        if (symbols[id].state == State::common && replaces_common(library, symbols[id])) replaced.push_back(id);
    return replaced;
}

// gold lets a later library take a weak reference over from one that is not needed so far.
void Resolver::rebind_weak_references(std::uint32_t library) {
    for (Symbol& symbol : symbols)
        if (symbol.state == State::shared && symbol.is_mentioned_by_unit && !link.libraries[symbol.owner].is_needed &&
            definition_in(*link.libraries[library].file, elf::HashedName(symbol.key.name), symbol.key.version))
            symbol.owner = library;
}

void Resolver::activate(std::uint32_t library) {
    active_.push_back(library);
    for (const SymbolId id : commons_replaced_by(library)) {
        symbols[id].state = State::shared;
        symbols[id].owner = library;
        symbols[id].definition = nullptr;
    }
    if (job.uses(Flavour::gold)) rebind_weak_references(library);
    std::erase_if(pending_, [&](const Pending& entry) {
        return bind(symbols[entry.id], entry.name, library) || !symbols[entry.id].is_undefined();
    });
}

std::vector<SymbolId> Resolver::add_imports(std::uint32_t library) {
    const elf::File& file = *link.libraries[library].file;
    const bool ignores_versions = job.uses(Flavour::mold) && !job.linker.is_at_least("2.41");
    std::vector<SymbolId> strong;
    for (const elf::Symbol& import : file.symbols.imports()) {
        const elf::VersionNeed* need = ignores_versions ? nullptr : file.version_need(import.version);
        // GNU ld and gold apply --wrap to a library's references too, GNU ld only to unversioned ones.
        const bool may_wrap = job.uses(Flavour::gold) || (job.uses(Flavour::gnu) && !need);
        const std::string_view name = may_wrap ? after_wrapping(import.name) : import.name;
        const SymbolId id = intern({name, need && name == import.name ? std::string_view(need->version) : ""});
        if (!std::exchange(symbols[id].is_used_by_library, true)) symbols[id].is_first_import_weak = import.is_weak();
        if (!import.is_weak()) strong.push_back(id);
        if (!import.is_weak() && symbols[id].first_library == none) symbols[id].first_library = library;
        seek(id);
    }
    return strong;
}

std::span<const elf::Archive::IndexEntry> Resolver::contents_of_lazy_object(const Input& source) {
    const auto [entry, is_new] = scanned_.try_emplace(source.file);
    for (const elf::ObjectSymbol& symbol : visible_symbols(job, *shelf.object(source.file->bytes)))
        if (is_new && symbol.kind != Kind::undefined) entry->second.push_back({symbol.name, 0});
    return entry->second;
}

std::span<const elf::Archive::IndexEntry> Resolver::contents_of(std::uint32_t input) {
    const Input& source = link.inputs[input];
    if (source.kind == Input::Kind::object && source.mode.is_lazy) return contents_of_lazy_object(source);
    if (!source.archive) return {};
    const bool ignores_index = job.uses(Flavour::mold) || (job.uses(Flavour::lld) && job.linker.is_at_least("15"));
    if (source.archive->has_index && !ignores_index && !source.is_reindexed) return source.archive->index;
    const auto [entry, is_new] = scanned_.try_emplace(source.file);
    for (std::uint32_t member = 0; is_new && member < source.archive->members.size(); ++member) {
        const elf::Object* object = shelf.member(machine, source.path, *source.archive, member);
        if (!object) continue;
        // GNU ld makes up for a missing index without its plugin.
        const bool sees_lto = !job.uses(Flavour::gnu) || source.is_reindexed;
        for (const elf::ObjectSymbol& symbol : sees_lto ? visible_symbols(job, *object) : std::span(object->globals))
            if (symbol.kind != Kind::undefined) entry->second.push_back({symbol.name, member});
    }
    // The index still tells which member would have served, had lld been able to read its LTO code.
    for (const elf::Archive::IndexEntry& listed : source.archive->index) {
        if (!is_new || !job.uses(Flavour::lld)) break;
        if (holds_only_gcc_lto(source, listed.member)) entry->second.push_back(listed);
    }
    return entry->second;
}

bool Resolver::holds_only_gcc_lto(const Input& source, std::uint32_t member) const {
    if (!source.archive || member == elf::Archive::lost) return false;
    const elf::Object* object = shelf.member(machine, source.path, *source.archive, member);
    return object && object->lto && !object->lto->has_machine_code &&
           object->lto->compiler == elf::LtoModule::Compiler::gcc;
}

bool Resolver::defines_data(std::uint32_t input, std::uint32_t member, std::string_view name) const {
    const Input& source = link.inputs[input];
    if (member == elf::Archive::lost) return false;
    const elf::Object* object =
        source.archive ? shelf.member(machine, source.path, *source.archive, member) : shelf.object(source.file->bytes);
    const bool weak_will_do = job.uses(Flavour::lld) && !job.linker.is_at_least("13");
    return object && std::ranges::any_of(visible_symbols(job, *object), [&](const elf::ObjectSymbol& symbol) {
               return symbol.name == name && symbol.kind != Kind::undefined && symbol.kind != Kind::common &&
                      (!symbol.is_weak || weak_will_do) && (!symbol.is_function || !job.uses(Flavour::gnu));
           });
}

}  // namespace linkcheck::link
