#pragma once

#include "elf/dynamic.hpp"
#include "elf/headers.hpp"

#include <cstdint>
#include <string_view>
#include <vector>

namespace linkcheck::elf {

struct Symbol {
    std::string_view name;
    std::uint64_t value = 0;
    std::uint64_t size = 0;
    std::uint32_t index = 0;
    std::uint16_t section = 0;
    std::uint8_t binding = 0;     // STB_*
    std::uint8_t type = 0;        // STT_*
    std::uint8_t visibility = 0;  // STV_*
    std::uint16_t version = 1;    // for File::version_name; 1 is unversioned
    bool version_hidden = false;  // `name@V` rather than `name@@V`

    bool is_defined() const { return section != 0; }
    bool is_weak() const;
    bool is_exported() const;
};

// An entry of `.symtab` or `.dynsym`, read in place.
Symbol read_symbol(util::Bytes table, util::Bytes strings, bool is_64_bit, std::uint32_t index);

// All of `.symtab`, local symbols included. Empty for a stripped file.
std::vector<Symbol> read_static_symbols(const Headers& headers);

// A name with its GNU hash, computed once for a search through many files.
struct HashedName {
    explicit HashedName(std::string_view symbol_name);

    std::string_view name;
    std::uint32_t hash = 0;
};

// The dynamic symbols, looked up in place through the file's own hash table, as the loader does.
class DynamicSymbols {
public:
    DynamicSymbols() = default;
    DynamicSymbols(const Headers& headers, const DynamicTags& tags);

    Symbol at(std::uint32_t index) const;
    Symbol at_without_name(std::uint32_t index) const;
    bool has_versions() const { return !versions_.empty(); }

    // Each reads the whole table, or its undefined part.
    std::vector<Symbol> exports(std::size_t most = SIZE_MAX) const;
    std::vector<Symbol> imports() const;

    bool defines(std::string_view name) const { return find(HashedName(name)) != 0; }
    bool refers_to(std::string_view name) const;  // as an import; reads them all

    // Index of the next exported definition of `name` after the one at `previous`, or 0. Start with 0.
    std::uint32_t find(const HashedName& name, std::uint32_t previous = 0) const {
        return may_define(name) ? search(name, previous) : 0;
    }

    std::uint32_t count() const;

    // The Bloom filter's quick answer: false is certain.
    bool may_define(const HashedName& name) const {
        const std::uint32_t hash = name.hash;
        if (bloom_.empty()) return true;
        const unsigned shift = is_64_bit_ ? 6 : 5;
        const std::uint32_t bit = (1U << shift) - 1;
        const std::uint64_t word = bloom_.word(std::uint64_t{(hash >> shift) & bloom_mask_} << (shift - 3), is_64_bit_);
        return ((word >> (hash & bit)) & (word >> ((hash >> bloom_shift_) & bit)) & 1U) != 0;
    }

    // Asks the processor for what `find` reads at this step. The earlier steps are read.
    enum class Step { bucket, chain, entry, text };
    void prefetch(const HashedName& name, Step step) const;

private:
    std::uint32_t search(const HashedName& name, std::uint32_t previous) const;
    std::uint32_t search_sysv(std::string_view name, std::uint32_t previous) const;
    bool exports_as(std::uint32_t index, std::string_view name) const;
    std::uint32_t sysv_word(std::uint64_t position) const;

    util::Bytes table_, strings_, versions_;
    util::Bytes bloom_, buckets_, chains_;  // DT_GNU_HASH
    util::Bytes sysv_;                      // DT_HASH, used only without the former
    std::uint32_t bucket_count_ = 0, first_hashed_ = 0, bloom_mask_ = 0, bloom_shift_ = 0;
    std::uint32_t unhashed_count_ = 0;  // for a file that exports nothing
    bool is_64_bit_ = true;
    bool is_program_ = false;
    bool has_wide_sysv_words_ = false;
};

}  // namespace linkcheck::elf
