#pragma once

#include "commands/report.hpp"

#include <expected>
#include <optional>
#include <string>

namespace CLI {
class App;
}

namespace linkcheck::cli {

inline constexpr const char* default_config = "linkcheck.toml";

// Sets the options that the command line left unset: from `named`, or else from `linkcheck.toml` if that is here.
// The table has a row for each that it set.
std::expected<commands::Table, std::string> read_config(CLI::App& app, const std::optional<std::string>& named);

}  // namespace linkcheck::cli
