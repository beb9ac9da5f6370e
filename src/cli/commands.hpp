#pragma once

#include "cli/arguments.hpp"

#include <array>
#include <string_view>

namespace linkcheck::cli {

namespace topics {
inline constexpr std::string_view failure = "Why does it not link or load?";
inline constexpr std::string_view cure = "What cures it?";
inline constexpr std::string_view release = "Can I ship it?";
}  // namespace topics

struct Subcommand {
    Command command;
    std::string_view topic;
    std::string_view name;
    std::string_view operands;
    std::string_view question;
    std::string_view details;  // for `linkcheck NAME --help`; 80 columns at most
};

inline constexpr auto subcommands = std::to_array<Subcommand>({
    {Command::run, topics::failure, "run", "-- COMMAND...", "Run it: what fails to load or link, and why?",
     R"(Really runs the command, and follows the loader in it and in all its children.
Its input and output are left alone, and the report goes to standard error.
With -v, everything that was loaded is listed, with its package.

  linkcheck run -- python train.py
  linkcheck run -- pip install .
  linkcheck --format json run -- ./app >report.json
)"},
    {Command::link, topics::failure, "link", "-- COMMAND...", "Will this compiler or linker command link?",
     R"(Give the command as the build runs it, in the folder where it runs. Nothing is
compiled or written. With -v, the search path is listed too.

  linkcheck link -- cc main.o -lmkl_core -o app
  linkcheck link -- g++ @objects.rsp -shared -fuse-ld=lld -o libops.so
)"},
    {Command::find, topics::cure, "find", "-lNAME...", "Where does the linker look, and where is it really?",
     R"(Also takes -L, -static and bare names. With --symbol, it lists the libraries
that define a C, mangled or demangled name.

  linkcheck find -lmkl_core -lcudart
  linkcheck find -L/opt/lib -static -lz
  linkcheck find --symbol sqlite3_open
)"},
    {Command::explain, topics::failure, "explain", "LOG|-|'TEXT'", "What is the root cause in this log?",
     R"(On the machine where the log was made, the files that it names are checked too,
and the fixes can be verified.

  linkcheck explain build.log
  make 2>&1 | linkcheck explain -
  linkcheck explain 'libcudart.so.12: cannot open shared object file'
)"},
    {Command::audit, topics::failure, "audit", "[WHEEL|ENV|DIR]...",
     "What is broken here, or in the active environment?",
     R"(Checks every ELF file, and reports each cause once. With --verify, files are
also compared with the hashes that their packages record.

  linkcheck audit
  linkcheck audit ~/miniconda3/envs/build
  linkcheck audit dist/*.whl
)"},
    {Command::preflight, topics::failure, "preflight", "[DIR]", "What will fail later in this build?",
     R"(DIR is a configured build folder or a source tree; by default, this folder.

  linkcheck preflight build
  linkcheck preflight ~/src/pytorch
)"},
    {Command::compat, topics::release, "compat", "PATH...", "On which distributions does it run?",
     R"(Takes files, folders, wheels, archives and packages, and counts the libraries
that are shipped with each. --target makes a gate of one answer.

  linkcheck compat build/libfast.so
  linkcheck compat dist/tool-1.2.tar.gz
  linkcheck --target rhel-8 dist/tool-1.2.tar.gz
)"},
    {Command::diff, topics::release, "diff", "OLD NEW", "Will programs built against OLD load with NEW?",
     R"(Compares two libraries, folders, wheels, archives or packages by their symbols.
It needs no debug information, and does not see the layouts of types.

  linkcheck diff old/libfast.so.2 build/libfast.so.2
  linkcheck diff libfast2_2.0_amd64.deb libfast2_2.1_amd64.deb
)"},
    {Command::fix, topics::cure, "fix", "[--apply] ARGS", "The cure for `linkcheck ARGS`, as one script",
     R"(Prints a script to read and then source, verified as a whole, and changes
nothing. With --apply, it sets run paths and loaders, makes links and clears
executable stacks by itself, says how to undo that, and prints the rest.

  linkcheck fix ./app >cure.sh
  linkcheck fix --apply audit ~/miniconda3/envs/build
  linkcheck fix link -- cc main.o -lmkl_core -o app
)"},
    {Command::repair, topics::release, "repair", "WHEEL... -w DIR", "Copy a wheel's outside libraries in, and tag it",
     R"(Stands in for `auditwheel repair`. Drivers, and libraries that the wheel's
requirements bring, are not copied: for the latter it sets a run path.

  linkcheck repair dist/*.whl -w wheelhouse
  linkcheck repair --plat manylinux_2_28_x86_64 --exclude 'libmpi*' pkg.whl
)"},
    {Command::bundle, topics::release, "bundle", "PROGRAM... -o DIR", "Write a folder that can move to another machine",
     R"(DIR must be empty or absent. It gets `bin`, and `lib` with all that the programs
load or are known to open, apart from the C library and drivers.

  linkcheck bundle build/app -o dist/app
  linkcheck bundle build/app --add build/libplugin.so -o dist/app
)"},
    {Command::help, topics::cure, "help", "[CODE]", "What does this finding mean?",
     R"(With no code, lists them all.

  linkcheck help library-not-found
  linkcheck help options
)"},
});

}  // namespace linkcheck::cli
