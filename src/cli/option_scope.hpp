#pragma once

#include "cli/arguments.hpp"

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace linkcheck::cli {

// A sentence for each option that was given and that none of these jobs, or the format, heeds. A job is a command's
// name, or `load` or `wheel` for such an operand.
std::vector<std::string> idle_options(const Invocation& invocation, std::span<const std::string_view> jobs);

// Whether the command's own help should list the option.
bool is_meant_for(std::string_view option, std::string_view command);

}  // namespace linkcheck::cli
