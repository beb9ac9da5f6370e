#pragma once

#include "elf/dynamic.hpp"

#include <cstdint>
#include <vector>

namespace linkcheck::elf {

inline constexpr std::size_t most_name_bytes = std::size_t{16} << 20U;

// A small, well-formed ELF file that holds the real one's soname, run paths, flags and version tables.
// LIEF copies whatever it parses, so it is given this in place of a file of hundreds of megabytes.
std::vector<std::uint8_t> make_compact_image(const Headers& headers, const DynamicTags& tags);

}  // namespace linkcheck::elf
