#pragma once

#include "products/product.hpp"

// Whose symbol is this? A C++ name may be raw or demangled. Each answer is null for an unknown symbol.
namespace linkcheck::products {

const Family* family_of(std::string_view symbol);
const Product* owner_of(std::string_view symbol);

// Whether its family is one runtime's own among rivals. Much quicker than `family_of` where it is not.
bool tells_rivals_apart(std::string_view symbol);

// A family with both string ABIs that the symbol is of, or whose types its raw name mentions.
const Family* two_abi_family_in(std::string_view symbol);

// Whether it is one that glibc's headers make code call, or that only glibc has, and musl lacks.
bool is_only_in_glibc(std::string_view symbol);

// Whether its library is one that every toolchain has, and so is never to be installed.
bool is_everyday(const Family& family);

}  // namespace linkcheck::products
