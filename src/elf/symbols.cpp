#include "elf/symbols.hpp"

#include "elf/relocations.hpp"

#include <elf.h>

#include <algorithm>

namespace linkcheck::elf {
namespace {

std::uint64_t entry_size(bool is_64_bit) {
    return is_64_bit ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
}

constexpr std::uint64_t cache_line = 64;

void fetch(util::Bytes table, std::uint64_t offset) {
    __builtin_prefetch(table.slice(offset).view().data());
}

std::uint32_t sysv_hash(std::string_view name) {
    std::uint32_t hash = 0;
    for (const unsigned char c : name) {
        hash = (hash << 4U) + c;
        hash = (hash ^ ((hash >> 24U) & 0xf0U)) & 0x0fffffffU;
    }
    return hash;
}

[[gnu::always_inline]] inline Symbol read_without_name(util::Bytes entry, bool is_64_bit) {
    const util::Bytes kind = entry.slice(is_64_bit ? 4 : 12);
    return {.value = entry.word(is_64_bit ? 8 : 4, is_64_bit),
            .size = entry.word(is_64_bit ? 16 : 8, is_64_bit),
            .section = kind.u16(2),
            .binding = static_cast<std::uint8_t>(ELF64_ST_BIND(kind.u8(0))),
            .type = static_cast<std::uint8_t>(ELF64_ST_TYPE(kind.u8(0))),
            .visibility = static_cast<std::uint8_t>(ELF64_ST_VISIBILITY(kind.u8(1)))};
}

}  // namespace

bool Symbol::is_weak() const {
    return binding == STB_WEAK;
}

bool Symbol::is_exported() const {
    return is_defined() && binding != STB_LOCAL && (visibility == STV_DEFAULT || visibility == STV_PROTECTED);
}

Symbol read_symbol(util::Bytes table, util::Bytes strings, bool is_64_bit, std::uint32_t index) {
    const util::Bytes entry = table.slice(index * entry_size(is_64_bit));
    Symbol symbol = read_without_name(entry, is_64_bit);
    symbol.name = strings.c_string(entry.u32(0));
    symbol.index = index;
    return symbol;
}

std::vector<Symbol> read_static_symbols(const Headers& headers) {
    const std::vector<Section> sections = headers.sections();
    const auto section = std::ranges::find(sections, SHT_SYMTAB, &Section::type);
    if (section == sections.end() || section->link >= sections.size()) return {};
    const util::Bytes table = headers.bytes.slice(section->offset, section->size);
    const util::Bytes strings = headers.bytes.slice(sections[section->link].offset, sections[section->link].size);
    std::vector<Symbol> symbols(table.size() / entry_size(headers.target.is_64_bit));
    for (std::uint32_t i = 0; i < symbols.size(); ++i)
        symbols[i] = read_symbol(table, strings, headers.target.is_64_bit, i);
    return symbols;
}

HashedName::HashedName(std::string_view symbol_name) : name(symbol_name), hash(5381) {
    const auto byte = [&](std::size_t i) -> std::uint32_t { return static_cast<unsigned char>(name[i]); };
    // hash * 33 + byte, four bytes at a time: C++ names are long, and each step waits for the last.
    std::size_t i = 0;
    for (; i + 4 <= name.size(); i += 4)
        hash = (hash * 1185921) + (byte(i) * 35937) + (byte(i + 1) * 1089) + (byte(i + 2) * 33) + byte(i + 3);
    for (; i < name.size(); ++i) hash = (hash * 33) + byte(i);
}

DynamicSymbols::DynamicSymbols(const Headers& headers, const DynamicTags& tags)
    : table_(tags.table(headers, DT_SYMTAB)), strings_(tags.table(headers, DT_STRTAB)),
      versions_(tags.table(headers, DT_VERSYM)), is_64_bit_(headers.target.is_64_bit),
      is_program_(headers.type == ET_EXEC || tags.value(DT_DEBUG)),
      has_wide_sysv_words_(is_64_bit_ && (headers.target.machine == EM_S390 || headers.target.machine == EM_ALPHA)) {
    const util::Bytes gnu = tags.table(headers, DT_GNU_HASH);
    if (gnu.empty()) {
        sysv_ = tags.table(headers, DT_HASH);
        return;
    }
    const std::uint64_t bloom_size = std::uint64_t{gnu.u32(8)} * (is_64_bit_ ? 8 : 4);
    bucket_count_ = gnu.u32(0);
    first_hashed_ = gnu.u32(4);
    bloom_mask_ = gnu.u32(8) - 1;
    bloom_shift_ = gnu.u32(12) % 32;
    bloom_ = gnu.slice(16, bloom_size);
    buckets_ = gnu.slice(16 + bloom_size, std::uint64_t{bucket_count_} * 4);
    chains_ = gnu.slice(16 + bloom_size + buckets_.size());
    // When nothing is exported, GNU ld writes a table that does not tell how many symbols there are.
    if (bucket_count_ <= 1 && buckets_.u32(0) == 0)
        for (const SymbolUse& use : read_symbol_uses(headers, tags))
            unhashed_count_ = std::max(unhashed_count_, use.symbol + 1);
}

Symbol DynamicSymbols::at(std::uint32_t index) const {
    Symbol symbol = at_without_name(index);
    symbol.name = strings_.c_string(table_.u32(index * entry_size(is_64_bit_)));
    return symbol;
}

bool DynamicSymbols::refers_to(std::string_view name) const {
    return std::ranges::contains(imports(), name, &Symbol::name);
}

Symbol DynamicSymbols::at_without_name(std::uint32_t index) const {
    Symbol symbol = read_without_name(table_.slice(index * entry_size(is_64_bit_)), is_64_bit_);
    symbol.index = index;
    if (has_versions()) {
        const std::uint16_t version = versions_.u16(std::uint64_t{index} * 2);
        symbol.version = version & 0x7fffU;
        symbol.version_hidden = (version & 0x8000U) != 0;
    }
    return symbol;
}

std::uint32_t DynamicSymbols::count() const {
    std::uint64_t end = std::max({first_hashed_, unhashed_count_, sysv_word(1)});
    std::uint64_t last = 0;
    for (std::uint64_t offset = 0; offset < buckets_.size(); offset += 4)
        last = std::max<std::uint64_t>(last, buckets_.u32(offset));
    if (last != 0 && last >= first_hashed_) {
        while (chains_.holds((last - first_hashed_) * 4, 4) && (chains_.u32((last - first_hashed_) * 4) & 1U) == 0)
            ++last;
        end = last + 1;
    }
    return static_cast<std::uint32_t>(std::min(end, table_.size() / entry_size(is_64_bit_)));
}

std::vector<Symbol> DynamicSymbols::exports(std::size_t most) const {
    std::vector<Symbol> symbols;
    for (std::uint32_t i = 1, end = count(); i < end && symbols.size() < most; ++i)
        if (const Symbol symbol = at(i); symbol.is_exported()) symbols.push_back(symbol);
    return symbols;
}

std::vector<Symbol> DynamicSymbols::imports() const {
    // A library's undefined symbols come before the hashed ones. A program hashes those whose address it takes.
    const std::uint64_t held = table_.size() / entry_size(is_64_bit_);
    const std::uint64_t end = is_program_ || buckets_.empty()
                                  ? count()
                                  : std::min<std::uint64_t>(std::max(first_hashed_, unhashed_count_), held);
    std::vector<Symbol> symbols;
    symbols.reserve(std::min<std::uint64_t>(end, 16384));
    for (std::uint32_t i = 1; i < end; ++i) {
        constexpr std::uint32_t ahead = 8;  // the names lie scattered
        const std::uint64_t coming = table_.u32((i + ahead) * entry_size(is_64_bit_));
        fetch(strings_, coming);
        fetch(strings_, coming + cache_line);
        if (table_.u16((i * entry_size(is_64_bit_)) + (is_64_bit_ ? 6 : 14)) != SHN_UNDEF) continue;
        if (const Symbol symbol = at(i); symbol.binding != STB_LOCAL && !symbol.name.empty()) symbols.push_back(symbol);
    }
    return symbols;
}

bool DynamicSymbols::exports_as(std::uint32_t index, std::string_view name) const {
    const util::Bytes entry = table_.slice(index * entry_size(is_64_bit_));
    const util::Bytes text = strings_.slice(entry.u32(0));
    if (!text.view().starts_with(name) || text.u8(name.size()) != 0) return false;
    const Symbol symbol = read_without_name(entry, is_64_bit_);
    return symbol.is_exported() && (symbol.value != 0 || symbol.section == SHN_ABS || symbol.type == STT_TLS);
}

std::uint32_t DynamicSymbols::search(const HashedName& name, std::uint32_t previous) const {
    if (buckets_.empty()) return search_sysv(name.name, previous);
    const std::uint32_t first = buckets_.u32(std::uint64_t{name.hash % bucket_count_} * 4);
    if (first == 0 || first < first_hashed_) return 0;
    for (std::uint64_t index = first; chains_.holds((index - first_hashed_) * 4, 4); ++index) {
        const std::uint32_t hash = chains_.u32((index - first_hashed_) * 4);
        const auto symbol = static_cast<std::uint32_t>(index);
        if (symbol > previous && (hash | 1U) == (name.hash | 1U) && exports_as(symbol, name.name)) return symbol;
        if ((hash & 1U) != 0) break;
    }
    return 0;
}

void DynamicSymbols::prefetch(const HashedName& name, Step step) const {
    if (buckets_.empty()) return;
    const std::uint64_t bucket = std::uint64_t{name.hash % bucket_count_} * 4;
    if (step == Step::bucket) return fetch(buckets_, bucket);
    std::uint64_t index = buckets_.u32(bucket);
    if (index < first_hashed_) return;
    const auto link = [&] { return (index - first_hashed_) * 4; };
    if (step == Step::chain) return fetch(chains_, link());
    for (; (chains_.u32(link()) | 1U) != (name.hash | 1U); ++index)
        if (!chains_.holds(link(), 4) || (chains_.u32(link()) & 1U) != 0) return;
    const std::uint64_t entry = index * entry_size(is_64_bit_);
    if (step == Step::entry) {
        fetch(table_, entry);
        return fetch(versions_, index * 2);
    }
    for (std::uint64_t offset = 0; offset < name.name.size() + cache_line; offset += cache_line)
        fetch(strings_, table_.u32(entry) + offset);
}

std::uint32_t DynamicSymbols::sysv_word(std::uint64_t position) const {
    return static_cast<std::uint32_t>(sysv_.word(position * (has_wide_sysv_words_ ? 8 : 4), has_wide_sysv_words_));
}

std::uint32_t DynamicSymbols::search_sysv(std::string_view name, std::uint32_t previous) const {
    const std::uint64_t buckets = sysv_word(0);
    if (buckets == 0) return 0;
    // The lowest match above `previous`, so that a damaged chain that loops still makes progress.
    std::uint32_t best = 0;
    std::uint64_t steps_left = count();
    for (std::uint32_t index = sysv_word(2 + (sysv_hash(name) % buckets)); index != 0 && steps_left-- > 0;
         index = sysv_word(2 + buckets + index))
        if (index > previous && (best == 0 || index < best) && exports_as(index, name)) best = index;
    return best;
}

}  // namespace linkcheck::elf
