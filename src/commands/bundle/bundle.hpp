#pragma once

#include "checks/context.hpp"
#include "commands/report.hpp"

namespace linkcheck::commands {

struct BundleOptions {
    std::string directory;
    std::vector<std::string> added;     // paths, or names as the first program would pass them to dlopen
    std::vector<std::string> excluded;  // shell patterns for file names
    std::vector<Code> ignored;
    Progress progress;
};

// `bundle`: writes `bin` and `lib` into an empty folder, once their loads have been replayed without error.
Answer bundle_programs(const checks::Context& context, std::span<const std::string> programs,
                       const BundleOptions& options);

}  // namespace linkcheck::commands
