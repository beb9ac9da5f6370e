// Usage: prebind LIBRARY
// Binds a private library's references to its own functions, vtables and typeinfo, as -Bsymbolic would have when it
// was linked. The loader then has some 5,000 symbols fewer to look up at each start of linkcheck.
// Variables are left alone, since the program may hold the one true copy.

#include <elf.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <iterator>
#include <span>
#include <string>
#include <string_view>

namespace {

struct RelocationTypes {
    std::uint16_t machine;
    std::uint32_t address, got_entry, plt_entry, relative;
};

constexpr auto known_machines = std::to_array<RelocationTypes>({
    {EM_X86_64, 1, 6, 7, 8},
    {183, 257, 1025, 1026, 1027},  // AArch64
});

template <typename Entry>
std::span<Entry> table_in(std::string& file, std::uint64_t offset, std::uint64_t size) {
    return {reinterpret_cast<Entry*>(&file.at(offset)), size / sizeof(Entry)};
}

bool binds_now(std::span<const Elf64_Dyn> entries) {
    return std::ranges::any_of(entries, [](const Elf64_Dyn& entry) {
        return entry.d_tag == DT_FLAGS_1 && (entry.d_un.d_val & DF_1_NOW) != 0;
    });
}

bool is_own(const Elf64_Sym& symbol, std::string_view name) {
    const unsigned type = ELF64_ST_TYPE(symbol.st_info);
    return symbol.st_shndx != SHN_UNDEF && symbol.st_shndx != SHN_ABS &&
           (type == STT_FUNC || (type == STT_OBJECT && name.starts_with("_ZT")));
}

void prebind(std::string& file, const Elf64_Ehdr& header, const RelocationTypes& types) {
    const auto sections = table_in<Elf64_Shdr>(file, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
    // In a table that is bound lazily, the loader accepts only PLT entries.
    const bool may_change_plt = std::ranges::any_of(sections, [&](const Elf64_Shdr& section) {
        return section.sh_type == SHT_DYNAMIC &&
               binds_now(table_in<Elf64_Dyn>(file, section.sh_offset, section.sh_size));
    });
    for (const Elf64_Shdr& section : sections) {
        if (section.sh_type != SHT_RELA || (section.sh_flags & SHF_ALLOC) == 0) continue;
        const Elf64_Shdr& table = sections[section.sh_link];
        const auto symbols = table_in<Elf64_Sym>(file, table.sh_offset, table.sh_size);
        for (Elf64_Rela& relocation : table_in<Elf64_Rela>(file, section.sh_offset, section.sh_size)) {
            const std::uint32_t type = ELF64_R_TYPE(relocation.r_info);
            const Elf64_Sym& symbol = symbols[ELF64_R_SYM(relocation.r_info)];
            const bool is_address =
                type == types.address || type == types.got_entry || (type == types.plt_entry && may_change_plt);
            if (!is_address || !is_own(symbol, &file.at(sections[table.sh_link].sh_offset + symbol.st_name))) continue;
            relocation.r_info = types.relative;
            relocation.r_addend += static_cast<Elf64_Sxword>(symbol.st_value);
        }
    }
}

}  // namespace

int main(int count, char** arguments) try {
    if (count != 2) throw std::invalid_argument("name one library");
    std::fstream stream;
    stream.exceptions(std::ios::failbit | std::ios::badbit);
    stream.open(arguments[1], std::ios::in | std::ios::out | std::ios::binary);
    std::string file(std::istreambuf_iterator<char>(stream), {});
    if (file.size() < sizeof(Elf64_Ehdr)) throw std::invalid_argument("that is no library");
    const Elf64_Ehdr header = table_in<Elf64_Ehdr>(file, 0, sizeof(Elf64_Ehdr)).front();
    const auto* types = std::ranges::find(known_machines, header.e_machine, &RelocationTypes::machine);
    if (types == known_machines.end() || header.e_ident[EI_CLASS] != ELFCLASS64) return 0;
    prebind(file, header, *types);
    stream.seekp(0).write(file.data(), static_cast<std::streamsize>(file.size())).flush();
    return 0;
} catch (const std::exception& error) {
    std::cerr << "prebind: " << error.what() << '\n';
    return 1;
}
