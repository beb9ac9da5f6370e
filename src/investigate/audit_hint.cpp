#include "investigate/audit_hint.hpp"

#include "products/catalog.hpp"
#include "util/shell.hpp"

#include <algorithm>

namespace linkcheck::investigate {

void suggest_audit(const checks::Context& context, Findings& findings) {
    const auto has_command = [](const Fix& fix) { return !fix.shell().empty(); };
    for (Finding& finding : findings) {
        if (finding.code != Code::library_not_found || finding.severity != Severity::error || finding.file.empty() ||
            std::ranges::any_of(finding.fixes, has_command) ||
            std::ranges::any_of(finding.subjects, products::is_driver_library))
            continue;
        const auto owners = context.owners->of(context.machine, finding.file);
        if (owners.empty() || owners.front().location.empty()) continue;
        finding.fixes.push_back(fix::running("see whether " + describe(owners.front()) + " lacks one that it requires",
                                             "linkcheck audit " + util::shell_quote(owners.front().location)));
    }
}

}  // namespace linkcheck::investigate
