#pragma once

#include "checks/context.hpp"
#include "finding/finding.hpp"

namespace linkcheck::investigate {

// Only an audit reads what each package requires. Where a package's file misses a library and no command is known to
// bring it, that is the next thing to ask.
void suggest_audit(const checks::Context& context, Findings& findings);

}  // namespace linkcheck::investigate
