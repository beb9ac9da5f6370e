#pragma once

#include "checks/load_case.hpp"
#include "checks/symbols/near_symbols.hpp"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace linkcheck::checks {

// What the loaded files, and the other copies of them, tell about one object's undefined symbols.
struct SymbolCause {
    enum class Kind {
        other_copy,      // another copy of `library` defines it
        near_symbol,     // `library` defines `near` instead
        named_library,   // its version names `library`
        out_of_scope,    // `library` defines it, but was opened with RTLD_LOCAL
        not_exported,    // `library`, which may be the program, has it but does not export it
        hidden_version,  // `library` keeps it only for files that were linked long ago
        unknown,
    };

    Kind kind = Kind::unknown;
    const load::Reference* reference = nullptr;
    std::optional<std::size_t> library;
    std::string near;
    Difference difference = Difference::signature;
    std::vector<std::string> copies;

    // Whether it shows that the object and the library do not belong together, whatever else the process holds.
    bool is_mismatch() const;
};

// The references all come from one object.
SymbolCause find_symbol_cause(const LoadCase& load, std::span<const load::Reference> references);

// Nothing unless the other copy that `known` found would serve these references too.
std::optional<SymbolCause> shared_cause(const LoadCase& load, const SymbolCause& known,
                                        std::span<const load::Reference> references);

}  // namespace linkcheck::checks
