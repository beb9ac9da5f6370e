#pragma once

#include "elf/headers.hpp"
#include "model/link/command.hpp"

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

// What the linker would be asked to do, once the compiler driver has had its say.
namespace linkcheck::link {

enum class Flavour { gnu, gold, lld, mold };

struct Linker {
    Flavour flavour = Flavour::gnu;
    std::string name;     // as it was sought: `ld`, `ld.mold`
    std::string path;     // empty if it is not installed
    std::string version;  // empty if it does not tell, or is of none of the four kinds
    bool may_be_asked = false;
    bool heeds_variables = true;                  // LD_LIBRARY_PATH and LD_RUN_PATH, in the search for dependencies
    Words directories;                            // its built-in search path; a leading `=` stands for the sysroot
    std::string sysroot;                          // built in
    std::set<std::string, std::less<>> provided;  // the symbols that its default script defines
    std::optional<elf::Target> host;              // what it runs on

    // Whether it writes DT_RUNPATH, not DT_RPATH, unless told otherwise. GNU ld is asked on the first call.
    std::function<bool()> prefers_runpath = [] { return true; };

    bool is_at_least(std::string_view release) const;  // an unknown release counts as the newest
    std::string title() const;                         // "GNU ld 2.40"
};

// The options that apply to the inputs after them.
struct Mode {
    bool as_needed = false;
    bool whole_archive = false;
    bool static_only = false;
    bool copy_dt_needed = false;
    bool is_lazy = false;  // between --start-lib and --end-lib, an object is taken like an archive's member
};

struct Item {
    enum class Kind {
        file,
        library,
        script,  // -T
        group_start,
        group_end,
        definition,   // --defsym
        source,       // compiled by the same command, so its symbols are unknown
        device_link,  // the object that nvcc makes to register relocatable device code
    };

    Kind kind = Kind::file;
    std::string name;  // a path, `-lNAME`, or `SYMBOL=EXPRESSION`
    Mode mode;
};

enum class Output { program, pie, shared, relocatable };

// An option that not every linker has, or not with every value or kind of output.
struct UnusualOption {
    Words words;            // as it is given
    Words asked;            // with a stand-in for any value that could name a file
    std::string complaint;  // the linker's, if it rejects the option
};

struct Job {
    Command command;
    Linker linker;
    std::string compiler_version;  // GCC's; empty for any other driver

    std::vector<Item> items;
    Words directories;                        // -L
    std::set<std::string> typed_directories;  // those of them that the driver did not add
    std::optional<std::string> sysroot;
    std::string emulation;
    std::string plugin;

    std::string output = "a.out";
    Output output_kind = Output::program;
    bool is_static = false;          // -static came before every input
    bool decides_on_loader = false;  // by naming one, or by declining any
    std::string loader;
    Words rpath;
    Words rpath_link;
    std::optional<bool> new_dtags;

    std::string entry;
    Words undefined;           // -u
    Words undefined_patterns;  // --undefined-glob
    Words required;            // --require-defined
    Words ignored;             // --ignore-unresolved-symbol
    Words wrapped;
    std::optional<bool> allows_undefined;  // in objects; by default, only for a shared library
    std::optional<bool> allows_undefined_in_libraries;
    std::optional<bool> allows_undefined_in_libraries_by_name;  // by --allow-shlib-undefined, all that gold heeds
    bool policy_ignores_undefined = false;                      // --unresolved-symbols, whatever `-z` says
    bool only_warns_of_undefined = false;
    bool allows_duplicates = false;
    bool has_fatal_warnings = false;
    bool warns_of_executable_stack = true;
    std::optional<bool> allows_undefined_exports;  // names in a version script that nothing defines
    std::optional<bool> allows_text_relocations;
    bool collects_garbage = false;
    bool exports_all = false;
    bool binds_symbols_locally = false;
    bool binds_functions_locally = false;
    bool searches_built_in_directories = true;
    Words excluded_libraries;
    Words version_scripts;
    Words symbol_lists;  // --dynamic-list
    Words other_files;   // read by the linker, but not by the model

    // Options whose effect the model does not know: unknown ones, and those withheld from the driver.
    Words unknown_options;
    Words withheld_options;

    Words output_options;  // -shared, -pie and -r
    std::vector<UnusualOption> unusual_options;
    std::vector<UnusualOption> rejected_options;

    bool makes_program() const { return output_kind == Output::program || output_kind == Output::pie; }
    bool lets_libraries_leave_symbols() const { return allows_undefined_in_libraries.value_or(!makes_program()); }
    bool uses(Flavour flavour) const { return linker.flavour == flavour; }

    // GNU ld and gold take from an archive only what is wanted when they reach it.
    bool is_order_sensitive() const { return uses(Flavour::gnu) || uses(Flavour::gold); }
};

// Asks the driver what it would run, and reads that. Nothing is written. Unless the user typed the command, only
// trusted programs are run, and only with options that are known to load no code.
std::expected<Job, std::string> plan(const host::Machine& machine, const Words& command, bool typed_by_user);

// The machine as the command sees it, with its `NAME=value` prefixes applied.
host::Machine machine_for(const host::Machine& machine, const Command& command, bool typed_by_user);

}  // namespace linkcheck::link
