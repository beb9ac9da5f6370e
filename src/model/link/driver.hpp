#pragma once

#include "model/link/job.hpp"

namespace linkcheck::link {

// Stand-ins, in a linker's arguments, for objects that the command itself would make.
inline constexpr std::string_view source_option = "--linkcheck-source=";
inline constexpr std::string_view device_link_option = "--linkcheck-device-link";

// The linker's command line, as a compiler driver would make it.
struct LinkerLine {
    std::string program;  // a linker, or GCC's `collect2`
    Words arguments;
    Words program_directories;  // where `collect2` seeks the linker before PATH
    std::string default_linker;
    std::string cross_prefix;
    bool is_for_other_processor = false;  // `collect2` then seeks only the prefixed name on PATH
    std::string compiler_version;
    Words withheld_options;
};

struct HostCommand {
    std::string program;
    Words arguments;
    Words withheld_options;
};

// Why the program must not be run, if there is a reason.
std::optional<std::string> objection_to(const host::Machine& machine, const std::string& program, bool typed_by_user);

// Whether a shell would take the word as plain text. nvcc and some MPI wrappers hand their arguments to one.
bool is_inert(std::string_view word);

// The line of a driver's output that says why it refuses a command.
std::string first_complaint(std::string_view output);

std::expected<LinkerLine, std::string> ask_driver(const host::Machine& machine, const std::string& program,
                                                  const Words& arguments, bool typed_by_user);

// The host compiler's command with which nvcc would link.
std::expected<HostCommand, std::string> ask_nvcc(const host::Machine& machine, const Command& command,
                                                 bool typed_by_user);

void read_linker_options(const Words& arguments, const host::Machine& machine, Job& job);

// Fills in the job's linker, and the options that it rejects.
void identify_linker(const host::Machine& machine, const LinkerLine& line, bool typed_by_user, Job& job);

}  // namespace linkcheck::link
