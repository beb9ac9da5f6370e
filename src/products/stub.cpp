#include "products/stub.hpp"

#include "products/product.hpp"
#include "util/text.hpp"

#include <elf.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace linkcheck::products {
namespace {

using namespace std::literals;

using elf::Symbol;

// The constant that an x86-64 function returns, if it does nothing else but set up a frame and spill its arguments.
std::optional<std::uint32_t> x86_constant(util::Bytes code) {
    const auto skip = [&](std::string_view instruction, std::size_t length) {
        const bool matches = code.view().starts_with(instruction);
        if (matches) code = code.slice(length);
        return matches;
    };
    skip("\xf3\x0f\x1e\xfa", 4);  // endbr64
    skip("\x55\x48\x89\xe5", 4);  // push %rbp; mov %rsp,%rbp
    while (skip("\x48\x89", 4) || skip("\x4c\x89", 4) || skip("\x44\x89", 4) || skip("\x89", 3)) {
    }
    const std::uint32_t constant = code.u32(1);
    if (!skip("\xb8", 5)) return std::nullopt;  // mov $constant,%eax
    skip("\x5d", 1);
    return code.view().starts_with('\xc3') ? std::optional(constant) : std::nullopt;
}

std::optional<std::uint32_t> returned_constant(const elf::Headers& headers, const Symbol& function) {
    const util::Bytes code = headers.at_address(function.value);
    constexpr std::uint16_t aarch64 = 183;
    constexpr std::uint32_t move_to_w0 = 0x52800000, move_mask = 0xffe0001f, ret = 0xd65f03c0;
    if (headers.target.machine == EM_X86_64) return x86_constant(code.slice(0, 64));
    if (headers.target.machine == aarch64 && (code.u32(0) & move_mask) == move_to_w0 && code.u32(4) == ret)
        return (code.u32(0) >> 5U) & 0xffffU;
    return std::nullopt;
}

}  // namespace

std::optional<std::string> stub_evidence(const elf::File& file) {
    constexpr std::uint64_t largest_stub = 4 << 20, largest_stub_function = 128;
    constexpr std::size_t fewest_functions = 8;
    if (!file.is_shared_library() || file.bytes.size() > largest_stub) return std::nullopt;
    if (!std::ranges::all_of(file.dynamic.needed, [](const elf::Needed& library) {
            return util::starts_with_any(
                library.name, {"libc.", "libm.", "libdl.", "libpthread.", "librt.", "ld-", "libgcc_s.", "libstdc++."});
        }))
        return std::nullopt;

    // Every library is asked, and the order of a hash table makes its start a fair sample.
    constexpr std::size_t sample = 16;
    const auto is_stubbed = [](const Symbol& symbol) { return is_listed(&Product::stubbed_symbols, symbol.name); };
    if (std::ranges::none_of(file.symbols.exports(sample), is_stubbed)) return std::nullopt;

    std::vector<Symbol> functions = file.symbols.exports();
    std::erase_if(functions, [](const Symbol& symbol) {
        return symbol.type != STT_FUNC || util::is_one_of(symbol.name, {"_init", "_fini"});
    });
    const auto nearly_all = [&](std::size_t count) { return count > 0 && count * 10 >= functions.size() * 9; };
    const auto count_if = [&](auto test) { return static_cast<std::size_t>(std::ranges::count_if(functions, test)); };
    if (!nearly_all(count_if([](const Symbol& symbol) { return symbol.size <= largest_stub_function; })) ||
        !nearly_all(count_if(is_stubbed)))
        return std::nullopt;

    for (const std::string_view confession : {"stub version of"sv, "is a stub library"sv})
        if (file.bytes.contains(confession))
            return fmt::format("its {} functions only print that it is a stub", functions.size());

    // A function that only returns an error. Returning success is what a small real library or a test's mock does.
    std::map<std::uint32_t, std::size_t> returning;
    for (const Symbol& function : functions) ++returning[returned_constant(*file.headers, function).value_or(0)];
    for (const auto& [error, count] : returning)
        if (error != 0 && count >= fewest_functions && nearly_all(count))
            return fmt::format("{} of its {} functions only return the error code {}", count, functions.size(), error);
    return std::nullopt;
}

}  // namespace linkcheck::products
