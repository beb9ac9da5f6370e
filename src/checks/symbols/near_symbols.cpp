#include "checks/symbols/near_symbols.hpp"

#include "util/demangle.hpp"
#include "util/path.hpp"
#include "util/symbol_name.hpp"
#include "util/text.hpp"

#include <fmt/format.h>

#include <string>

namespace linkcheck::checks {
namespace {

bool is_cxx(std::string_view symbol) {
    return symbol.starts_with("_Z") || is_demangled(symbol);
}

std::size_t count_new_abi_marks(std::string_view symbol) {
    return static_cast<std::size_t>(symbol.contains("__cxx11")) +
           static_cast<std::size_t>(symbol.contains("B5cxx11") || symbol.contains("[abi:cxx11]"));
}

std::string without_spaces(std::string_view text) {
    return util::replace_all(text, " ", "");
}

// The spelling that a declaration has under both string ABIs.
std::string without_string_abi(std::string_view symbol) {
    std::string name = util::readable_symbol(symbol);
    for (const std::string_view mark : {"[abi:cxx11]", "__cxx11::"}) name = util::replace_all(name, mark, "");
    name = util::replace_all(name, " >", ">");
    return util::replace_all(name, "std::basic_string<char, std::char_traits<char>, std::allocator<char>>",
                             "std::string");
}

// `c10::check` for `int c10::check<T>(int) const`.
std::string qualified_name(std::string_view spelling) {
    std::string name;
    int depth = 0;
    for (const char c : spelling.substr(0, spelling.find("operator"))) {
        if (c == '(' && depth == 0) break;
        if (c == '<' || c == '>')
            depth += c == '<' ? 1 : -1;
        else if (depth == 0 && c == ' ')
            name.clear();
        else if (depth == 0)
            name += c;
    }
    const std::size_t word = spelling.find("operator");
    if (word != std::string_view::npos && word < spelling.find('('))
        name += spelling.substr(word, spelling.find('(', word + std::string_view("operator(").size()) - word);
    return name;
}

// Text that every mangling of the name holds, so that few symbols need demangling.
std::string mangled_part(std::string_view name) {
    if (util::starts_with_any(name, {"operator new", "operator delete"})) return name.contains("new") ? "_Zn" : "_Zd";
    const auto parts = util::split(name.substr(0, name.find("operator")), ":~");
    if (parts.empty() || util::is_one_of(parts.back(), {"std", "string", "basic_string"})) return "_Z";
    return std::to_string(parts.back().size()) + std::string(parts.back());
}

// The spelling that a declaration has in every release.
std::string without_release(std::string_view symbol) {
    const std::string mark = util::release_mark(symbol);
    std::string spelling = util::readable_symbol(symbol);
    if (mark.empty()) return spelling;
    return is_cxx(symbol) ? util::replace_all(spelling, mark + "::", "") : spelling.substr(0, spelling.rfind(mark));
}

std::optional<NearSymbol> of_another_release(std::string_view wanted, std::string_view part,
                                             std::span<const std::string_view> defined) {
    const std::string plain = without_release(wanted);
    const bool wants_cxx = is_cxx(wanted);
    for (std::size_t index = 0; index < defined.size(); ++index) {
        const std::string_view candidate = defined[index];
        if ((wants_cxx ? candidate.contains(part) : candidate.starts_with(plain)) &&
            util::release_mark(candidate) != util::release_mark(wanted) && without_release(candidate) == plain)
            return NearSymbol{index, Difference::release};
    }
    return std::nullopt;
}

std::optional<NearSymbol> vtable_alone(std::string_view typeinfo, std::span<const std::string_view> defined) {
    const std::string spelling = util::demangle(typeinfo);
    if (!spelling.starts_with("typeinfo for ")) return std::nullopt;
    const std::string vtable = util::replace_all(spelling, "typeinfo for ", "vtable for ");
    for (std::size_t index = 0; index < defined.size(); ++index)
        if (defined[index].starts_with("_ZTV") && util::demangle(defined[index]) == vtable)
            return NearSymbol{index, Difference::no_rtti};
    return std::nullopt;
}

}  // namespace

std::string_view describe(Difference difference) {
    switch (difference) {
    case Difference::wants_old_string_abi: return "with the new string ABI";
    case Difference::wants_new_string_abi: return "with the old string ABI";
    case Difference::wants_cxx_linkage: return "as a C function";
    case Difference::wants_c_linkage: return "as a C++ function";
    case Difference::release: return "for another release";
    case Difference::no_rtti: return "without its typeinfo";
    case Difference::signature: break;
    }
    return "with another signature";
}

std::string cure_for(Difference difference, std::string_view library) {
    if (difference <= Difference::wants_new_string_abi)
        return fmt::format("compile the code that uses it with `-D_GLIBCXX_USE_CXX11_ABI={:d}`, as `{}` was",
                           difference == Difference::wants_old_string_abi, library);
    if (difference == Difference::wants_cxx_linkage)
        return fmt::format(R"(declare it `extern "C"` where it is used, and link with `{}`)", library);
    if (difference == Difference::wants_c_linkage)
        return fmt::format(R"(define it `extern "C"` in the source of `{}`)", library);
    if (difference == Difference::no_rtti)
        return fmt::format("compile the code that uses the class with `-fno-rtti`, as `{}` was", library);
    return fmt::format("compile the code that uses it with the headers of that `{}`", library);
}

bool is_demangled(std::string_view name) {
    return name.find_first_of("(:< ") != std::string_view::npos;
}

std::string unadorned_name(std::string_view symbol) {
    return qualified_name(without_string_abi(symbol));
}

std::string telling_part(std::string_view symbol) {
    return mangled_part(unadorned_name(symbol));
}

bool is_spelt(std::string_view symbol, std::string_view demangled) {
    const std::string whole = util::demangle(symbol), typed = without_spaces(demangled);
    if (without_spaces(whole) == typed || without_spaces(util::readable_symbol(symbol)) == typed) return true;
    return whole.contains('(') && !whole.contains(" for ") && unadorned_name(symbol) == demangled;
}

StringAbi string_abi_of(std::string_view symbol) {
    const std::string spelling = util::demangle(symbol);
    if (spelling.contains("__cxx11") || spelling.contains("[abi:cxx11]")) return StringAbi::cxx11;
    return spelling.contains("std::string") || spelling.contains("std::basic_string<") ? StringAbi::old
                                                                                       : StringAbi::none;
}

Difference confirmed(Difference difference, std::span<const std::string_view> of_user,
                     std::span<const std::string_view> of_library) {
    if (difference > Difference::wants_new_string_abi) return difference;
    const auto has_new_string = [](std::string_view symbol) { return symbol.contains("St7__cxx11"); };
    const auto old_side = difference == Difference::wants_old_string_abi ? of_user : of_library;
    return std::ranges::any_of(old_side, has_new_string) ? Difference::signature : difference;
}

void explain_near_miss(const NearMiss& miss, Finding& finding) {
    const std::string_view user = util::base_name(miss.user), library = util::base_name(miss.library);
    const std::string has = fmt::format("`{}` defines `{}`", library, util::readable_symbol(miss.defined));
    const auto conclude = [&](std::string evidence, std::string advice) {
        finding.evidence.push_back(std::move(evidence));
        finding.fixes.push_back(fix::advice(std::move(advice)));
    };
    if (miss.is_string_abi()) {
        const bool wants_new = miss.difference == Difference::wants_new_string_abi;
        const std::string flag = fmt::format("-D_GLIBCXX_USE_CXX11_ABI={:d}", !wants_new);
        finding.code = Code::cxx_abi_mismatch;
        finding.summary = fmt::format("`{}` is built with `_GLIBCXX_USE_CXX11_ABI={:d}`, but `{}` with `={:d}`",
                                      miss.user, wants_new, miss.library, !wants_new);
        finding.evidence.push_back(fmt::format("so `{}` is undefined", util::readable_symbol(miss.wanted)));
        conclude(has + " instead",
                 fmt::format("rebuild `{}` with `{}`, or install its build for that ABI", user, flag));
        finding.fixes.back() = fix::doing(fix::CompileWith{{flag}}, finding.fixes.back().summary());
    } else if (miss.difference == Difference::wants_cxx_linkage) {
        conclude(
            fmt::format("{} as a C function, but `{}` declares it as C++ and so asks for `{}`", has, user, miss.wanted),
            fmt::format(
                R"(declare it `extern "C"` in the source of `{}`, or include its header inside `extern "C" {{ }}`)",
                user));
    } else if (miss.difference == Difference::wants_c_linkage) {
        conclude(
            fmt::format("{} as a C++ function, named `{}`, but `{}` asks for a C function", has, miss.defined, user),
            fmt::format(R"(define it `extern "C"` in the source of `{}`)", library));
    } else if (miss.difference == Difference::no_rtti) {
        conclude(has + ", but no typeinfo for it: it is built with `-fno-rtti`",
                 fmt::format("compile `{}` with `-fno-rtti` too, or build `{}` with RTTI", user, library));
    } else {
        conclude(has + (miss.difference == Difference::release ? " instead: it is another release than the headers were"
                                                               : " instead, which has another signature"),
                 fmt::format("rebuild `{}` with the headers of this `{}`, or install the release that it was built for",
                             user, library));
    }
}

std::optional<NearSymbol> nearest_symbol(std::string_view wanted, std::span<const std::string_view> defined) {
    const std::string spelling = without_string_abi(wanted);
    const std::string name = is_cxx(wanted) ? qualified_name(spelling) : spelling;
    const std::string part = mangled_part(name);
    // "vtable for X" is no overload of X.
    const bool is_special = util::starts_with_any(wanted, {"_ZT", "_ZG"}) || wanted.contains(" for ");

    std::optional<NearSymbol> best;
    std::size_t best_distance = 0;
    const auto consider = [&](std::size_t index, Difference difference, std::size_t distance = 0) {
        if (best && std::pair(best->difference, best_distance) <= std::pair(difference, distance)) return;
        best = {index, difference};
        best_distance = distance;
    };
    for (std::size_t i = 0; i < defined.size(); ++i) {
        const std::string_view candidate = defined[i];
        if (candidate == wanted) continue;
        if (!candidate.starts_with("_Z")) {
            if (candidate == name && !is_special) consider(i, Difference::wants_cxx_linkage);
            continue;
        }
        if (!candidate.contains(part)) continue;
        const std::string other = without_string_abi(candidate);
        if (other == spelling) {
            if (count_new_abi_marks(wanted) == count_new_abi_marks(candidate)) continue;  // another constructor
            consider(i, count_new_abi_marks(wanted) < count_new_abi_marks(candidate)
                            ? Difference::wants_old_string_abi
                            : Difference::wants_new_string_abi);
        } else if (!is_special && !util::starts_with_any(candidate, {"_ZT", "_ZG"}) && qualified_name(other) == name) {
            constexpr std::size_t compared = 400;
            consider(i, is_cxx(wanted) ? Difference::signature : Difference::wants_c_linkage,
                     util::edit_distance(spelling.substr(0, compared), other.substr(0, compared)));
        }
    }
    if (!best) best = vtable_alone(wanted, defined);
    return best ? best : of_another_release(wanted, part, defined);
}

}  // namespace linkcheck::checks
