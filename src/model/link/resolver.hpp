#pragma once

#include "model/link/link.hpp"

#include <deque>
#include <unordered_map>
#include <unordered_set>

namespace linkcheck::link {

using SymbolId = std::uint32_t;

struct SymbolName {
    std::string_view name;
    std::string_view version;

    // `name@VERSION` and `name@@VERSION`, as `.symver` writes them into an object.
    static SymbolName parse(std::string_view text);

    bool operator==(const SymbolName&) const = default;
    struct Hash {
        std::size_t operator()(const SymbolName& key) const { return std::hash<std::string_view>()(key.name); }
    };
};

struct Symbol {
    enum class State : std::uint8_t { undefined, shared, weak, common, strong, assigned };

    SymbolName key;
    State state = State::undefined;
    std::uint32_t owner = none;                     // a library if it is shared, else a unit
    const elf::ObjectSymbol* definition = nullptr;  // in that unit
    bool is_function = false;
    bool is_hidden = false;
    bool is_protected = false;

    bool was_sought = false;  // in the libraries so far; later ones are tried as they come
    bool is_forced = false;   // by -u, an entry point or an expression
    bool is_wrapped = false;  // lld seeks the original too
    bool is_first_import_weak = false;
    bool was_strong_first = false;  // in a library, before any unit mentioned it; gold then keeps it strong
    bool was_opened = false;        // counted among `Resolver::opened`
    bool is_used_by_library = false;
    bool is_mentioned_by_unit = false;  // weakly too
    bool is_used_by_code = false;       // strongly, and not only by LTO objects
    std::uint32_t first_unit = none;    // to hold a strong reference
    std::uint32_t first_library = none;

    // For gold and lld, a library's strong reference does not outrank an object's weak one, or an earlier library's.
    bool stays_weak() const {
        return (is_mentioned_by_unit || is_first_import_weak) && first_unit == none && !is_forced && !is_wrapped;
    }
    bool is_undefined() const { return state == State::undefined; }
    bool is_wanted() const {
        return is_undefined() && (is_forced || is_wrapped || first_unit != none || first_library != none);
    }
};

struct LibraryDefinition {
    std::uint32_t library = 0;
    elf::Symbol symbol;
};

// The symbol table, and what all four linkers do to it. When they extract a member is up to the `resolve_*` passes.
// A shared library's definitions are not copied in: each wanted name is looked up through its hash table.
class Resolver {
public:
    Resolver(const host::Machine& host_machine, const Shelf& files, Link& result);

    const host::Machine& machine;
    const Shelf& shelf;
    Link& link;
    const Job& job;
    std::deque<Symbol> symbols;
    // How many symbols have been undefined so far. GNU ld and gold search a group again only while this grows.
    std::size_t opened = 0;
    bool has_optimised = false;      // from then on, LTO members come too late
    std::vector<SymbolId> required;  // must be defined, though nothing relocates against them

    SymbolId intern(const SymbolName& key);
    const Symbol* find(const SymbolName& key) const;

    // The symbol for which an archive's entry would be extracted, if anything mentions it.
    const Symbol* find_for_archive(std::string_view entry) const;

    // These add a unit with its definitions. Nothing comes back for a member that is unusable or already there.
    std::optional<std::uint32_t> add_object(std::uint32_t input);
    std::optional<std::uint32_t> add_member(std::uint32_t input, std::uint32_t member);

    // Records one of a unit's symbols as a reference, if it is one.
    std::optional<SymbolId> add_reference(std::uint32_t unit, std::size_t index);
    void add_references(std::optional<std::uint32_t> unit);

    // The input's entry among the libraries, which is an earlier one's if both have one soname.
    std::uint32_t library_for(std::uint32_t input);
    bool is_active(std::uint32_t library) const;

    // The undefined symbols that the library would define.
    std::vector<SymbolId> offers_of(std::uint32_t library);

    // The first library that may define symbols and has this one, even if it cannot be bound there.
    std::optional<LibraryDefinition> in_active_library(const SymbolName& key) const;

    // The common symbols that the library's initialised variables would replace, which only GNU ld allows.
    std::vector<SymbolId> commons_replaced_by(std::uint32_t library) const;

    // Lets the library define symbols from now on.
    void activate(std::uint32_t library);

    // Records the library's own references, and returns the strong ones.
    std::vector<SymbolId> add_imports(std::uint32_t library);

    SymbolId force(std::string_view name);
    SymbolId want(std::string_view wrapped_name);
    std::vector<SymbolId> force_command_line_symbols();

    // For an input of kind definition, provision or reference. Returns the symbols that it wants.
    std::vector<SymbolId> add_statement(const Input& input);
    void assign(std::string_view name);

    // Where --wrap sends an undefined reference.
    std::string_view after_wrapping(std::string_view name) const;

    // An archive's symbols: from its index, or from its members if it has none or the linker ignores it.
    // A lazy object counts as an archive of one member, and any other input has none.
    std::span<const elf::Archive::IndexEntry> contents_of(std::uint32_t input);

    // Whether the member defines this name as initialised data, which is what displaces a common symbol.
    bool defines_data(std::uint32_t input, std::uint32_t member, std::string_view name) const;

    bool is_provided_by_linker(std::string_view name) const;
    bool holds_only_gcc_lto(const Input& source, std::uint32_t member) const;

    void report(std::uint32_t input, std::string_view member, Fault fault);

private:
    std::uint32_t add_unit(std::uint32_t input, std::string_view member, const elf::Object& object);
    std::span<const elf::Archive::IndexEntry> contents_of_lazy_object(const Input& source);
    void discard_repeated_groups(Unit& unit);
    void define(SymbolId id, std::uint32_t unit, const elf::ObjectSymbol& definition);
    void seek(SymbolId id);
    void rebind_weak_references(std::uint32_t library);
    void note_use(Symbol& symbol);
    bool replaces_common(std::uint32_t library, const Symbol& symbol) const;
    bool bind(Symbol& symbol, const elf::HashedName& name, std::uint32_t library);

    struct Pending {
        SymbolId id = 0;
        elf::HashedName name;
    };

    std::unordered_map<SymbolName, SymbolId, SymbolName::Hash> ids_;
    std::vector<Pending> pending_;  // sought in vain so far
    std::vector<std::uint32_t> active_;
    std::vector<SymbolId> commons_;
    std::unordered_set<std::string_view> groups_;
    std::unordered_set<std::uint64_t> members_;
    std::unordered_map<std::string_view, std::string_view> wraps_;
    std::unordered_map<const elf::File*, std::vector<elf::Archive::IndexEntry>> scanned_;
    std::unordered_map<std::string, std::uint32_t> libraries_by_name_;
};

}  // namespace linkcheck::link
