#pragma once

#include "checks/context.hpp"
#include "commands/report.hpp"

namespace linkcheck::commands {

struct RepairOptions {
    std::string directory;
    std::string platform;  // empty: AUDITWHEEL_PLAT, or else the tag that it earns
    bool only_platform = false;
    std::optional<int> compression;
    std::vector<std::string> excluded;  // shell patterns for file names
    std::vector<Code> ignored;
    Progress progress;
};

// `repair`: writes a wheel that holds its outside libraries, audits it, and moves it into the folder if no error is
// left.
Answer repair_wheel(const checks::Context& context, const std::string& path, const RepairOptions& options);

}  // namespace linkcheck::commands
