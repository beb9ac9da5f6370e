#pragma once

#include "model/link/job.hpp"
#include "model/link/script.hpp"
#include "model/link/shelf.hpp"

#include <list>
#include <set>
#include <string>
#include <vector>

// What the linker model records. Parts refer to each other by their index in the lists of `Link`.
namespace linkcheck::link {

inline constexpr std::uint32_t none = UINT32_MAX;

struct SearchDirectory {
    enum class Origin { command, driver, linker };

    std::string path;
    Origin origin = Origin::command;
};

// Something that the linker meets on its way through the command, with scripts opened and libraries found.
struct Input {
    enum class Kind {
        object,
        archive,
        shared,
        unknown,  // a source, or a file that the build has yet to make
        device_link,
        group_start,
        group_end,
        definition,  // `name` is the symbol, and `path` the expression if it came from --defsym
        provision,
        reference,
    };

    Kind kind = Kind::object;
    std::string name;      // as it was asked for: a path or `-lNAME`
    std::string argument;  // the same, or that of the outermost script that asks for it
    std::string path;
    Mode mode;
    const elf::File* file = nullptr;
    const elf::Archive* archive = nullptr;
    bool is_reindexed = false;  // by the overlay
};

// Trouble with one file.
struct Fault {
    enum class Kind {
        no_linker,
        no_output_directory,
        bad_output,
        library_not_found,
        file_not_found,
        broken_symlink,
        unreadable,
        truncated,
        not_an_input,
        endless_script,
        bad_script,
        no_sections,
        wrong_target,
        program_as_input,
        shared_in_static_link,
        no_index,
        bad_archive,
        missing_member,
        lto_unreadable,
        lto_version,
    };

    Kind kind = Kind::file_not_found;
    std::string name;
    std::string argument;
    std::string path;
    std::string script;  // the one that names it
    std::string member;
    std::string detail;
    Mode mode;
    std::optional<elf::Target> target;  // the file's own, if that is the trouble
    const elf::LtoModule* lto = nullptr;
    bool is_fatal = true;  // if not, the linker goes on without the file's symbols
};

// An object in the link: an input, or an extracted member.
struct Unit {
    std::uint32_t input = 0;
    std::string_view member;
    const elf::Object* object = nullptr;
    std::span<const elf::ObjectSymbol> symbols;
    bool is_lto = false;

    std::vector<std::uint32_t> symbol_ids;  // the resolver's, for each of `symbols`
    std::vector<bool> discarded;            // sections whose COMDAT group an earlier unit supplied
};

struct Library {
    std::string path;
    std::string name;  // what DT_NEEDED records
    const elf::File* file = nullptr;
    std::uint32_t input = none;      // none if it is only another library's dependency
    std::uint32_t needed_by = none;  // that other library
    bool is_needed = false;          // whether the output lists it
    bool is_reached = false;         // by mold, which may drop it later
};

struct MissingDependency {
    std::string name;
    std::uint32_t library = 0;
    Words searched;
};

// Where a symbol is used: in a unit, in a library, or else on the command line.
struct Referrer {
    std::uint32_t unit = none;
    std::uint32_t library = none;

    bool operator==(const Referrer&) const = default;
};

struct Undefined {
    std::string_view name;
    std::string_view version;
    Referrer referrer;
    bool is_hidden = false;              // declared so, which no shared library can satisfy
    bool is_certain = true;              // false if optimisation or a script may remove the reference
    std::uint32_t only_in = none;        // a library that defines it, but is only a dependency
    std::uint32_t unexported_in = none;  // a unit that defines it, but hides it from the library that needs it
};

struct Duplicate {
    std::string_view name;
    std::uint32_t first = 0;
    std::uint32_t second = 0;
    std::uint32_t section = none;  // of the second definition
};

// One file has the variable as thread-local, and another as ordinary.
struct ThreadLocalMismatch {
    std::string_view name;
    std::uint32_t user = 0;
    Referrer definer;
    bool is_defined_thread_local = false;
};

struct FixedAddress {
    std::uint32_t unit = 0;
    std::string_view relocation;
    std::string_view symbol;
};

// A symbol or a file that this linker objects to, though every reference has its definition.
struct Objection {
    enum class Kind {
        protected_symbol,  // a program would copy it from a library, or fix its address
        unlisted_version,  // `name@VERSION`, where no version script has that version
        undefined_export,  // named in a version script
        // Warnings, under --fatal-warnings.
        executable_stack,
        marked_symbol,  // by a `.gnu.warning.NAME` section
        no_entry,
    };

    Kind kind = Kind::protected_symbol;
    std::string symbol;
    std::string detail;  // the version, or the warning's text
    Referrer user;
    Referrer definer;
};

struct Link {
    Job job;
    std::optional<elf::Target> target;
    std::string sysroot;
    std::vector<SearchDirectory> directories;
    std::vector<Input> inputs;
    Words scripts;
    ExportList exports;
    ExportList dynamic_list;
    bool has_own_layout = false;
    std::vector<Fault> faults;
    std::list<std::string> names;  // symbols that no file spells out, such as those of --wrap

    // The rest is empty if a fatal fault stops the link first.
    bool resolved_symbols = false;
    std::vector<Unit> units;
    std::vector<Library> libraries;
    std::vector<MissingDependency> missing_dependencies;
    std::vector<Undefined> undefined;
    std::vector<std::string_view> left_to_loader;  // undefined symbols that the output imports all the same
    std::vector<Duplicate> duplicates;
    std::vector<ThreadLocalMismatch> thread_local_mismatches;
    std::vector<FixedAddress> fixed_addresses;  // the first of each unit
    std::vector<Objection> objections;

    bool has_fatal_fault() const;
    bool has_unknown_input() const;
    bool is_optimised() const;         // at link time
    bool has_unread_assembly() const;  // at the top level of an LTO object, whose symbols only the optimiser sees

    // `main.o`, `libz.a(inflate.o)`.
    std::string name_of(const Unit& unit) const;
    std::string name_of(const Referrer& referrer) const;
};

struct Scope {
    bool resolves_symbols = true;

    // Absolute, normal paths that are taken to exist. If given, the objects' symbols are not read.
    const std::set<std::string>* not_built_yet = nullptr;
};

Link simulate(const host::Machine& machine, const Shelf& shelf, Job job, const Scope& scope);

// The symbol's definition in a shared library, by the rules of a link: an unversioned reference sees only the default.
std::optional<elf::Symbol> definition_in(const elf::File& library, const elf::HashedName& name,
                                         std::string_view version);

// The symbols that the linker would read from an object: its LTO module's if it has the means, or else the plain ones.
std::span<const elf::ObjectSymbol> visible_symbols(const Job& job, const elf::Object& object);

}  // namespace linkcheck::link
