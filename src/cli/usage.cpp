#include "cli/usage.hpp"

#include "cli/option_scope.hpp"

#include <fmt/format.h>

namespace linkcheck::cli {
namespace {

std::string row(std::string_view left, std::string_view right) {
    return fmt::format("  {:<25} {}\n", left, right);
}

}  // namespace

std::string overview() {
    std::string text = "Usage: linkcheck [OPTIONS] ...\n";
    for (const std::string_view topic : {topics::failure, topics::cure, topics::release}) {
        text += fmt::format("\n{}\n", topic);
        if (topic == topics::failure) text += row("PATH...", "Will it load? Also takes folders, archives and logs");
        for (const Subcommand& command : subcommands)
            if (command.topic == topic)
                text += row(fmt::format("{} {}", command.name, command.operands), command.question);
    }
    return text + "\n`linkcheck COMMAND --help` has examples; `linkcheck help options` lists options.\n"
                  "Exit status: 0 no error, 1 an error finding, 2 wrong usage or unreadable input.\n";
}

std::string usage_of(const Subcommand& command, std::span<const OptionHelp> options) {
    std::string own;
    for (const OptionHelp& option : options)
        if (is_meant_for(option.name, command.name)) own += row(option.spelling, option.description);
    return fmt::format("{}\n\nUsage: linkcheck [OPTIONS] {} {}\n\n{}\n{}`linkcheck help options` lists all options.\n",
                       command.question, command.name, command.operands, command.details,
                       own.empty() ? "" : "Options:\n" + own + "\n");
}

std::string list_options(std::span<const OptionHelp> options) {
    std::string text = "Options stand before or after the command, but not after `--`.\n\n";
    for (const OptionHelp& option : options) text += row(option.spelling, option.description);
    return text;
}

}  // namespace linkcheck::cli
