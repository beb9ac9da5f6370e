#include "products/symbols.hpp"

#include "products/known/glibc.hpp"
#include "util/symbol_name.hpp"
#include "util/text.hpp"
#include "util/word_list.hpp"

#include <fmt/format.h>

namespace linkcheck::products {
namespace {

// Linkers print C++ names demangled. This mangles as much as tells the family: the kind of name, and its scopes.
std::string raw_start_of(std::string_view symbol) {
    if (symbol.starts_with("operator new")) return "_Znw";
    if (symbol.starts_with("operator delete")) return "_Zdl";
    constexpr std::string_view plain = "_ZN";
    std::string raw(symbol.starts_with("vtable for ")     ? "_ZTVN"
                    : symbol.starts_with("typeinfo for ") ? "_ZTIN"
                                                          : plain);
    std::string_view name = raw == plain ? symbol : symbol.substr(symbol.find(" for ") + 5);
    name = name.substr(0, name.find('('));
    for (std::size_t end = 0; (end = name.find("::")) != std::string_view::npos; name.remove_prefix(end + 2))
        raw += name.starts_with("std::") ? "St" : fmt::format("{}{}", end, name.substr(0, end));
    return raw == plain ? std::string(symbol) : raw;
}

std::pair<const Product*, const Family*> home_of(std::string_view symbol) {
    std::vector<std::string> spellings{raw_start_of(symbol)};
    if (const auto scopes = util::scopes_of(symbol); !scopes.empty())
        spellings.push_back(fmt::format("::{}::", util::join(scopes, "::")));
    std::pair<const Product*, const Family*> home;
    std::size_t longest = 0;
    for (const Product& product : all())
        for (const Family& family : product.families)
            for (const std::string& spelling : spellings) {
                const std::string_view entry = util::matching_entry(family.symbols, spelling);
                // A scope tells more than the start of a raw name that is as long, such as `_ZTV*`.
                const std::size_t length = entry.size() + (entry.starts_with("::") ? 2 : 0);
                if (length <= longest) continue;
                longest = length;
                home = {&product, &family};
            }
    return home;
}

}  // namespace

const Family* family_of(std::string_view symbol) {
    return home_of(symbol).second;
}

const Product* owner_of(std::string_view symbol) {
    return home_of(symbol).first;
}

bool tells_rivals_apart(std::string_view symbol) {
    const Family* family = find_row(&Product::families, [&](const Family& row) {
        return !row.rival_option.empty() && util::in_word_list(row.symbols, symbol);
    });
    return family != nullptr && family == family_of(symbol);
}

const Family* two_abi_family_in(std::string_view symbol) {
    const std::string raw = raw_start_of(symbol);
    // The entry `_ZN3lib*` gives `N3lib`, which is how a parameter's type starts too.
    const auto is_mentioned = [&](std::string_view entry) { return raw.contains(entry.substr(2, entry.size() - 3)); };
    return find_row(&Product::families, [&](const Family& family) {
        return family.has_both_string_abis && std::ranges::any_of(util::split(family.symbols, " "), is_mentioned);
    });
}

bool is_only_in_glibc(std::string_view symbol) {
    return util::in_word_list(glibc::own_symbols, symbol) || (symbol.starts_with("__") && symbol.ends_with("_chk"));
}

bool is_everyday(const Family& family) {
    return is_listed(&Product::everyday, family.likeliest_library());
}

}  // namespace linkcheck::products
