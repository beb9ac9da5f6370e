#include "model/link/driver.hpp"
#include "util/word_list.hpp"

namespace linkcheck::link {
namespace {

// Any other variable might choose a program, so it is taken only from a command that the user typed.
bool is_honoured(std::string_view assignment, bool typed_by_user) {
    return typed_by_user || util::in_word_list("LIBRARY_PATH=* LD_RUN_PATH=*", assignment);
}

std::expected<LinkerLine, std::string> linker_line(const host::Machine& machine, const Command& command,
                                                   bool typed_by_user) {
    if (command.kind() == Command::Program::compiler)
        return ask_driver(machine, command.program(), command.arguments(), typed_by_user);
    if (command.kind() == Command::Program::linker) {
        if (const auto objection = objection_to(machine, command.program(), typed_by_user))
            return std::unexpected(*objection);
        return LinkerLine{.program = command.program(), .arguments = command.arguments()};
    }
    const auto host = ask_nvcc(machine, command, typed_by_user);
    if (!host) return std::unexpected(host.error());
    auto line = ask_driver(machine, host->program, host->arguments, typed_by_user);
    if (line)
        line->withheld_options.insert(line->withheld_options.end(), host->withheld_options.begin(),
                                      host->withheld_options.end());
    return line;
}

}  // namespace

host::Machine machine_for(const host::Machine& machine, const Command& command, bool typed_by_user) {
    host::Overlay change;
    for (const std::string& assignment : command.assignments()) {
        const std::size_t equals = assignment.find('=');
        if (is_honoured(assignment, typed_by_user))
            change.environment[assignment.substr(0, equals)] = assignment.substr(equals + 1);
    }
    return change.empty() ? machine : machine.with(change);
}

std::expected<Job, std::string> plan(const host::Machine& machine, const Words& command, bool typed_by_user) {
    auto parsed = Command::parse(machine, command);
    if (!parsed) return std::unexpected(parsed.error());
    const host::Machine own_machine = machine_for(machine, *parsed, typed_by_user);
    const auto line = linker_line(own_machine, *parsed, typed_by_user);
    if (!line) return std::unexpected(line.error());

    Words arguments;
    for (const std::string& argument : line->arguments) {
        const auto words = expand_response_file(machine, argument);
        if (!words) return std::unexpected(words.error());
        arguments.insert(arguments.end(), words->begin(), words->end());
    }
    Job job{.command = std::move(*parsed),
            .compiler_version = line->compiler_version,
            .withheld_options = line->withheld_options};
    for (const std::string& assignment : job.command.assignments())
        if (!is_honoured(assignment, typed_by_user)) job.withheld_options.push_back(assignment);
    for (const std::string& directory : job.command.directories()) job.typed_directories.insert(directory);
    read_linker_options(arguments, own_machine, job);
    if (job.items.empty()) return std::unexpected("the command names no input");
    identify_linker(own_machine, *line, typed_by_user, job);
    if (job.uses(Flavour::gold) || job.uses(Flavour::mold))
        job.allows_undefined_in_libraries = job.allows_undefined_in_libraries_by_name;
    // Before 2.38, mold checks libraries only when it is told to.
    if (job.uses(Flavour::mold) && !job.linker.is_at_least("2.38") && !job.allows_undefined_in_libraries)
        job.allows_undefined_in_libraries = true;
    // gold's -static outlasts any -Bdynamic.
    if (job.uses(Flavour::gold) && job.is_static)
        for (Item& item : job.items) item.mode.static_only = true;
    if (job.has_fatal_warnings) job.only_warns_of_undefined = false;
    // For gold and older mold, --unresolved-symbols outranks `-z defs`. That mold heeds `-z undefs` only in a library.
    const bool is_older_mold = job.uses(Flavour::mold) && !job.linker.is_at_least("2.37");
    if (is_older_mold && job.makes_program()) job.allows_undefined = false;
    if (job.policy_ignores_undefined && (is_older_mold || job.uses(Flavour::gold))) job.allows_undefined = true;
    return job;
}

}  // namespace linkcheck::link
