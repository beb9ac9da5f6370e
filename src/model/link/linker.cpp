#include "host/tools.hpp"
#include "model/link/driver.hpp"
#include "model/link/questions.hpp"
#include "model/link/script.hpp"
#include "util/path.hpp"
#include "util/text.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace linkcheck::link {
namespace {

std::string wanted_name(const LinkerLine& line) {
    constexpr std::string_view option = "-fuse-ld=";
    if (util::base_name(line.program) != "collect2") return std::string(util::base_name(line.program));
    std::string name = "ld";
    for (const std::string& argument : line.arguments)
        if (argument.starts_with(option)) name = "ld." + argument.substr(option.size());
    return name;
}

// collect2 takes the linker that GCC was configured with, else one among GCC's own programs, else one on PATH.
std::optional<std::string> locate(const host::Machine& machine, const LinkerLine& line, const std::string& name) {
    Words candidates;
    if (name == "ld" && !line.default_linker.empty()) candidates.push_back(line.default_linker);
    for (const std::string& directory : line.program_directories)
        candidates.push_back(util::join_path(directory, name));
    if (util::base_name(line.program) == "collect2") {
        candidates.push_back(line.cross_prefix + name);
        if (!line.is_for_other_processor) candidates.push_back(name);
    } else {
        candidates.push_back(line.program);
    }
    for (const std::string& candidate : candidates)
        if (auto path = machine.which(candidate)) return machine.absolute(*path);
    return std::nullopt;
}

std::optional<Flavour> flavour_in(std::string_view text) {
    if (text.contains("mold")) return Flavour::mold;
    if (text.contains("lld") || text.contains("LLD")) return Flavour::lld;
    if (text.contains("gold")) return Flavour::gold;
    return std::nullopt;
}

// "GNU gold (GNU Binutils for Debian 2.40) 1.16" is 1.16, and "Debian LLD 14.0.6 (compatible with ...)" is 14.0.6.
std::string version_in(std::string_view banner) {
    int depth = 0;
    for (const std::string_view word : util::split(banner, " ")) {
        if (depth == 0 && word.front() >= '0' && word.front() <= '9')
            return std::string(word.substr(0, word.find_first_not_of("0123456789.")));
        depth += static_cast<int>(std::ranges::count(word, '(') - std::ranges::count(word, ')'));
    }
    return {};
}

std::string output_of(const host::Machine& machine, const Words& command) {
    const auto answer = host::ask_tool(machine, command);
    return answer ? answer->out : "";
}

std::string_view first_line(std::string_view text) {
    return text.substr(0, text.find('\n'));
}

void read_default_script(std::string_view text, Linker& linker) {
    constexpr std::string_view fence = "==================================================\n";
    const std::size_t start = text.find(fence);
    if (start == std::string_view::npos) return;
    text.remove_prefix(start + fence.size());
    const Script script = parse_script(text.substr(0, text.find(fence)));
    for (const Script::Statement& statement : script.statements) {
        if (statement.kind == Script::Statement::Kind::search_directory)
            linker.directories.emplace_back(statement.name);
        if (statement.kind == Script::Statement::Kind::provide || statement.kind == Script::Statement::Kind::define)
            linker.provided.emplace(statement.name);
    }
}

void interview(const host::Machine& machine, const std::string& program, const Job& job, Linker& linker) {
    const std::string real_name(util::base_name(machine.resolve(program).value_or(program)));
    std::string answer;
    if (!flavour_in(real_name)) {
        Words question{program, "--verbose"};
        if (!job.emulation.empty() && is_inert(job.emulation)) question.insert(question.end(), {"-m", job.emulation});
        answer = output_of(machine, question);
    }
    if (!answer.starts_with("GNU ld")) answer = output_of(machine, {program, "--version"});
    const std::string_view banner = first_line(answer);
    linker.flavour = flavour_in(banner.substr(0, banner.find('('))).value_or(Flavour::gnu);
    if (linker.flavour != Flavour::gnu || banner.starts_with("GNU ld")) linker.version = version_in(banner);
    if (linker.flavour != Flavour::gnu || linker.version.empty()) return;
    read_default_script(answer, linker);
    if (!job.sysroot && !program.starts_with("/usr/bin/"))
        linker.sysroot = first_line(output_of(machine, {program, "--print-sysroot"}));
}

// A start-up file that every link of a compiler has, or else the first object.
std::string object_to_ask_with(const host::Machine& machine, const Job& job) {
    for (const std::string_view ending : {"/crti.o", ".o"})
        for (const Item& item : job.items)
            if (item.kind == Item::Kind::file && item.name.ends_with(ending) && machine.is_file(item.name))
                return machine.absolute(item.name);
    return {};
}

// gold prints its search path nowhere. It is the loader's: the multiarch or the 64-bit directories, then the plain.
Words gold_directories(const host::Machine& machine, const std::string& path) {
    const std::string real_name(util::base_name(machine.resolve(path).value_or(path)));
    const std::string triplet = real_name.substr(0, real_name.rfind('-'));
    if (triplet != real_name && machine.is_directory("/usr/lib/" + triplet))
        return {"=/lib/" + triplet, "=/usr/lib/" + triplet, "=/lib", "=/usr/lib"};
    return {"=/lib64", "=/usr/lib64", "=/lib", "=/usr/lib"};
}

}  // namespace

bool Linker::is_at_least(std::string_view release) const {
    return version.empty() || !util::version_less(version, release);
}

std::string Linker::title() const {
    constexpr std::array titles{"GNU ld", "gold", "lld", "mold"};
    return std::string(util::trim(fmt::format("{} {}", titles.at(static_cast<std::size_t>(flavour)), version)));
}

void identify_linker(const host::Machine& machine, const LinkerLine& line, bool typed_by_user, Job& job) {
    Linker& linker = job.linker;
    linker.name = wanted_name(line);
    linker.flavour = flavour_in(linker.name).value_or(Flavour::gnu);
    linker.path = locate(machine, line, linker.name).value_or("");
    if (linker.path.empty()) return;
    if (const auto file = machine.map(linker.path))
        if (const auto headers = elf::read_headers((*file)->bytes())) linker.host = headers->target;

    std::optional<std::string> program = linker.path;
    const std::string real_path = machine.resolve(linker.path).value_or(linker.path);
    const auto may_run = [&](const std::string& path) {
        const auto command = Command::parse(machine, {path});
        const bool is_linker =
            util::base_name(path) == "lld" || (command && command->kind() == Command::Program::linker);
        return is_linker && host::is_trusted_tool(machine, path);
    };
    if (!typed_by_user && !may_run(linker.path)) {
        // A linker that may not be run is known by its file's name, and an installed one of its kind answers for it.
        constexpr std::array names{"ld", "ld.gold", "ld.lld", "ld.mold"};
        linker.flavour = flavour_in(util::base_name(real_path)).value_or(linker.flavour);
        program = machine.which(names.at(static_cast<std::size_t>(linker.flavour)));
    }
    if (program) interview(machine.in_directory("/"), machine.absolute(*program), job, linker);
    if (linker.flavour == Flavour::gold) linker.directories = gold_directories(machine, linker.path);
    linker.may_be_asked = program == linker.path && !linker.version.empty();
    if (linker.may_be_asked) find_rejected_options(machine.in_directory("/"), job);
    if (!program || linker.flavour != Flavour::gnu) return;
    // Before 2.33, one that is built as a cross linker, as conda's were, lacks the code for them and so their names.
    if (const auto file = machine.map(*program); file && linker.host && !linker.is_at_least("2.33"))
        linker.heeds_variables = (*file)->bytes().contains("LD_LIBRARY_PATH");
    if (std::string object = object_to_ask_with(machine, job); !object.empty())
        linker.prefers_runpath = [place = machine.in_directory("/"), path = machine.absolute(*program),
                                  emulation = job.emulation, object = std::move(object)] {
            return writes_runpath(place, path, emulation, object);
        };
}

}  // namespace linkcheck::link
