#pragma once

#include "cli/commands.hpp"

#include <span>
#include <string>

namespace linkcheck::cli {

struct OptionHelp {
    std::string name;      // `--output`
    std::string spelling;  // `-o, --output DIR`
    std::string description;
};

// The commands, by the user's question, on one screen of 80 by 24.
std::string overview();

// Its examples, and those of `options` that few other commands heed.
std::string usage_of(const Subcommand& command, std::span<const OptionHelp> options);

std::string list_options(std::span<const OptionHelp> options);

}  // namespace linkcheck::cli
