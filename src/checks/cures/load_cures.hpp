#pragma once

#include "checks/load_case.hpp"

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Ways to make the loader take another file. Each is a proposal: `investigate` drops those that fail their replay.
namespace linkcheck::checks {

using Suits = std::function<bool(const elf::File&)>;

// The files near the process whose names pass `wanted`, the best first.
std::vector<std::string> files_near(const LoadCase& load, std::size_t requester,
                                    const std::function<bool(std::string_view)>& wanted);

// Whether the process could load this file in earnest: whole, of its architecture and C library, and no stub.
bool is_usable(const LoadCase& load, const std::string& path);

// The usable files of that name which pass `suits`, each file once. None for the C library, which cannot be swapped.
std::vector<std::string> other_copies(const LoadCase& load, std::size_t requester, std::string_view name,
                                      const Suits& suits);

Fix add_to_library_path(const LoadCase& load, const std::string& directory);
Fix add_to_preloads(const LoadCase& load, const std::string& path);

// In the link that has yet to make them; or with patchelf, where it is installed; else as advice. Nothing for files
// that are not the user's own.
std::optional<Fix> add_to_search_paths(const LoadCase& load, std::span<const std::size_t> objects,
                                       const std::string& directory);

// For a link, in each way that its command may spell the entry.
void offer_dropping_run_path(const std::string& entry, Finding& finding);

// For a request that led to a bad file: says why it did, and proposes to drop that route or to put a copy first.
void offer_way_around(const LoadCase& load, std::size_t requester, const load::Dependency& request,
                      std::span<const std::string> copies, Finding& finding);

// As above, for a library that loads but does not suit `user`, which may have come in a later dlopen.
void offer_other_copy(const LoadCase& load, std::size_t library, std::size_t user, std::span<const std::string> copies,
                      Finding& finding);

}  // namespace linkcheck::checks
