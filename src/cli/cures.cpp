#include "cli/cures.hpp"

#include "cli/commands.hpp"
#include "cli/jobs.hpp"
#include "commands/bundle/bundle.hpp"
#include "commands/fix/apply.hpp"
#include "commands/fix/plan.hpp"
#include "commands/gate/gate.hpp"
#include "commands/repair/repair.hpp"
#include "util/text.hpp"

#include <algorithm>

namespace linkcheck::cli {
namespace {

commands::Answer wrong_usage(std::string message) {
    return std::unexpected(commands::Refusal{std::move(message)});
}

}  // namespace

std::optional<std::string> file_named_like_cure(const host::Machine& machine, const Invocation& invocation) {
    if (!std::ranges::contains(std::array{Command::fix, Command::repair, Command::bundle}, invocation.command))
        return std::nullopt;
    std::string name(std::ranges::find(subcommands, invocation.command, &Subcommand::command)->name);
    const bool is_lone = invocation.operands.empty() && !invocation.applies && invocation.shipping.output.empty();
    return is_lone && machine.exists(name) ? std::optional(std::move(name)) : std::nullopt;
}

commands::Answer run_fix(const checks::Context& context, const Invocation& invocation) {
    if (invocation.command == Command::fix)
        return wrong_usage(
            "`fix` needs what linkcheck is to check, as in `linkcheck fix ./app` or `linkcheck fix audit`");
    using Kind = commands::Question::Kind;
    const auto ask = [&](const checks::Context& changed, const fix::Words& link_command) {
        Invocation plain = invocation;
        plain.is_fix = false;
        if (!link_command.empty()) plain.operands = link_command;
        std::vector<commands::Answer> answers = run_jobs(changed, plain);
        for (commands::Answer& answer : answers)
            if (answer) answer->findings = without_codes(std::move(answer->findings), plain.ignored);
        return answers;
    };
    const commands::Question question{invocation.command == Command::link      ? Kind::link
                                      : invocation.command == Command::explain ? Kind::log
                                                                               : Kind::files,
                                      ask};
    return invocation.applies ? apply_cure(context, question, invocation.options) : plan_cure(context, question);
}

std::vector<commands::Answer> run_repair(const checks::Context& context, const Invocation& invocation) {
    const Shipping& shipping = invocation.shipping;
    if (invocation.operands.empty())
        return {wrong_usage("`repair` needs a wheel, as in `linkcheck repair pkg.whl -w wheelhouse`")};
    if (!shipping.output.empty() || shipping.wheel_directory.empty())
        return {wrong_usage("`repair` takes its folder with -w")};
    commands::RepairOptions options{.directory = shipping.wheel_directory,
                                    .platform = shipping.platform,
                                    .only_platform = shipping.only_platform,
                                    .excluded = shipping.excluded,
                                    .ignored = invocation.ignored,
                                    .progress = invocation.options.progress};
    if (!shipping.compression.empty()) {
        const auto level = util::parse_number(shipping.compression);
        if (!level || *level > 9)
            return {wrong_usage("-z takes a level from 0 to 9, not `" + shipping.compression + "`")};
        options.compression = static_cast<int>(*level);
    }
    std::vector<commands::Answer> answers;
    for (const std::string& wheel : invocation.operands) {
        commands::Answer& answer = answers.emplace_back(repair_wheel(context, wheel, options));
        if (!answer || answer->wheels.empty() || has_error(answer->findings)) continue;
        const std::string written = answer->wheels.front().path;
        answer = hold_to_targets(context.machine, written, invocation.options, shipping.excluded, std::move(answer));
    }
    return answers;
}

commands::Answer run_bundle(const checks::Context& context, const Invocation& invocation) {
    const Shipping& shipping = invocation.shipping;
    if (invocation.operands.empty() || shipping.output.empty())
        return wrong_usage("`bundle` needs a program and a folder, as in `linkcheck bundle ./app -o dist`");
    commands::Answer answer = commands::bundle_programs(
        context, invocation.operands,
        {shipping.output, shipping.added, shipping.excluded, invocation.ignored, invocation.options.progress});
    if (!answer || has_error(answer->findings)) return answer;
    return hold_to_targets(context.machine, shipping.output, invocation.options, shipping.excluded, std::move(answer));
}

}  // namespace linkcheck::cli
