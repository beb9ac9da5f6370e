#pragma once

#include "checks/link_steps.hpp"

// Ways to change a command, which several checks propose.
namespace linkcheck::checks::linking {

// Where a search for another copy starts: the command's own directories, and the compiler's environment.
Words places_near(const LinkScene& scene);

// The conda environment that the compiler belongs to; empty if it is in none.
std::string compiler_environment(const LinkScene& scene);

bool is_searched(const LinkScene& scene, std::string_view directory);
bool is_stub(const LinkScene& scene, std::string_view path);

// Whether the file is an intact library or object for this link's target, or a linker script.
bool is_usable(const LinkScene& scene, std::string_view path);

// `-lNAME` for `libNAME.so` and `libNAME.a`, else `-l:FILE`.
std::string library_option(std::string_view file_name);

// How the command should name the file: with -l if the search would lead to it, else by its path.
std::string argument_for(const LinkScene& scene, const std::string& path);

// The -rpath that the output needs in order to load this library. None for a stub, which must never be loaded.
Words run_time_flags(const LinkScene& scene, const std::string& path);

// Proposes the fix if its edits apply to the command.
bool offer(const LinkScene& scene, Fix fix, Finding& finding);

Fix removing(const std::string& argument);
Fix removing_bdynamic();
Fix appending(const Words& flags);
Fix adding_libraries(const LinkScene& scene, const Words& paths, bool must_be_kept = false);
Fix using_instead(const LinkScene& scene, const std::string& argument, const std::string& path);

// Proposes each library of the same name that supplies what `unusable` was to, in the place of its `argument`.
void offer_other_copies(const LinkScene& scene, const std::string& argument, const std::string& unusable,
                        Finding& finding, bool are_guesses = false);

void offer_packages(const LinkScene& scene, std::string_view file_name, Finding& finding);

}  // namespace linkcheck::checks::linking
