#pragma once

#include "host/new_file.hpp"

#include <ctime>
#include <functional>
#include <optional>
#include <span>

namespace linkcheck::wheel {

struct OutgoingMember {
    std::string name;
    std::string old_name;                     // whose mode and time it keeps; empty for a new library
    std::optional<std::string_view> content;  // none: the old member's, as it is stored
};

struct Packing {
    std::optional<std::time_t> time;  // for every member
    std::optional<int> level;         // zlib's; by default ISA-L packs, on all cores
    std::function<void(std::uint64_t done, std::uint64_t total)> progress = [](std::uint64_t, std::uint64_t) {};
};

// Writes a zip file of these members, in this order. A new library gets the time of the old file's last member.
host::Done write_zip(std::string_view old_zip, std::span<const OutgoingMember> members, const Packing& packing,
                     const std::string& path);

}  // namespace linkcheck::wheel
