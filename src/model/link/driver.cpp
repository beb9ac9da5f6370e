#include "model/link/driver.hpp"

#include "host/tools.hpp"
#include "model/link/driver_options.hpp"
#include "util/path.hpp"
#include "util/text.hpp"
#include "util/word_list.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace linkcheck::link {
namespace {

using util::in_word_list;

// The driver never sees the inputs, the -L directories or the output. It is given a marker for each, so it cannot
// touch a file, and commands that differ only in their files make one question.
constexpr std::string_view input_marker = "-llinkcheck-inputs-";
constexpr std::string_view directory_marker = "-L/linkcheck-directories";
constexpr std::string_view no_output = "/dev/null";

struct Question {
    Words options;
    Words positional;  // markers and watched libraries
    std::vector<Words> runs;
    Words directories;
    Words prefixes;  // -B, when it is modelled rather than passed on
    std::string output = "a.out";
    std::string language;
    Words withheld;

    void add_input(std::string word) {
        if (positional.empty() || !positional.back().starts_with(input_marker)) {
            positional.push_back(fmt::format("{}{}", input_marker, runs.size()));
            runs.emplace_back();
        }
        runs.back().push_back(std::move(word));
    }
};

struct Option {
    Words words;  // the option, then its value if that is a separate word

    const std::string& name() const { return words.front(); }

    // The value of `-Lx`, `-L x` or `--long=x`, if the option has one of these names.
    std::optional<std::string> value_of(std::initializer_list<std::string_view> names) const {
        for (const std::string_view known : names) {
            if (name() == known) return words.size() > 1 ? words[1] : "";
            const std::string joined = known.size() == 2 ? std::string(known) : fmt::format("{}=", known);
            if (name().starts_with(joined)) return name().substr(joined.size());
        }
        return std::nullopt;
    }
};

bool has_extension(std::string_view path, std::string_view extensions) {
    const std::size_t dot = path.rfind('.');
    return dot != std::string_view::npos && in_word_list(extensions, path.substr(dot + 1));
}

bool is_source(const Question& question, std::string_view path) {
    if (!question.language.empty() && question.language != "none") return true;
    return has_extension(path, driver_options::source_extensions);
}

// Takes the options that go to the linker as they are, or that name files.
bool take_link_option(Question& question, const Option& option) {
    if (option.name().starts_with("-Wl,")) {
        for (const std::string_view part : util::split(std::string_view(option.name()).substr(4), ","))
            question.add_input(std::string(part));
    } else if (const auto argument = option.value_of({"-Xlinker", "--for-linker"})) {
        question.add_input(*argument);
    } else if (const auto library = option.value_of({"-l"})) {
        const std::string word = "-l" + *library;
        if (in_word_list(driver_options::watched_libraries, word))
            question.positional.push_back(word);
        else
            question.add_input(word);
    } else if (const auto directory = option.value_of({"-L", "--library-directory"})) {
        question.directories.insert(question.directories.end(), {"-L", *directory});
    } else if (const auto output = option.value_of({"-o", "--output"})) {
        question.output = *output;
    } else if (const auto language = option.value_of({"-x", "--language"})) {
        question.language = *language;
    } else {
        return false;
    }
    return true;
}

void take_driver_option(Question& question, const Option& option, bool typed_by_user) {
    const std::string& name = option.name();
    const auto pass = [&] {
        question.options.insert(question.options.end(), option.words.begin(), option.words.end());
    };
    const auto withhold = [&] { question.withheld.push_back(util::join(option.words, " ")); };
    const auto prefix = option.value_of({"-B", "--prefix"});
    const bool affects_link = in_word_list(driver_options::affecting_the_link, name) && name != "-mllvm" &&
                              name != "-module-dir" && name != "-undef";
    if (prefix && !typed_by_user) return question.prefixes.push_back(*prefix);
    if (name == "-wrapper" || (!typed_by_user && in_word_list(driver_options::loading_code, name))) return withhold();
    if (!affects_link && in_word_list(driver_options::left_out, name)) return;
    if (typed_by_user || (affects_link && std::ranges::all_of(option.words, is_inert))) return pass();
    withhold();
}

std::expected<Question, std::string> make_question(const Words& arguments, bool typed_by_user) {
    Question question;
    for (std::size_t index = 0; index < arguments.size(); ++index) {
        const std::string& word = arguments[index];
        if (word.starts_with(source_option) || word == device_link_option) {
            question.add_input(word);
        } else if (!word.starts_with('-') || word == "-") {
            // A header, as make's `$^` may list, is precompiled and never reaches the linker.
            if (is_source(question, word))
                question.add_input(fmt::format("{}{}", source_option, word));
            else if (!has_extension(word, driver_options::header_extensions))
                question.add_input(word);
        } else if (in_word_list(driver_options::stop_before_linking, word)) {
            return std::unexpected(fmt::format("the command does not link: it has `{}`", word));
        } else {
            Option option{{word}};
            if (in_word_list(driver_options::with_value, word)) {
                if (++index == arguments.size()) return std::unexpected(fmt::format("`{}` lacks its value", word));
                option.words.push_back(arguments[index]);
            }
            if (!take_link_option(question, option)) take_driver_option(question, option, typed_by_user);
        }
    }
    return question;
}

void model_prefixes(const host::Machine& machine, Question& question) {
    for (const std::string& prefix : question.prefixes) {
        if (machine.is_directory(prefix)) question.directories.insert(question.directories.end(), {"-L", prefix});
        if (machine.exists(util::join_path(prefix, "specs"))) question.withheld.push_back("-B" + prefix);
    }
}

std::string value_after(std::string_view text, std::string_view label, std::string_view ends) {
    const std::size_t start = text.find(label);
    if (start == std::string_view::npos) return {};
    text.remove_prefix(start + label.size());
    return std::string(text.substr(0, text.find_first_of(ends)));
}

std::optional<LinkerLine> read_answer(std::string_view answer, const Question& question) {
    Words words;
    for (const std::string_view line : util::split(answer, "\n"))
        if (line.starts_with(' ') && line.contains(directory_marker)) words = split_words(line);
    if (words.empty()) return std::nullopt;

    LinkerLine line{.program = words.front(),
                    .program_directories = question.prefixes,
                    .default_linker = value_after(answer, " --with-ld=", " \n"),
                    .compiler_version = value_after(answer, "\ngcc version ", " \n"),
                    .withheld_options = question.withheld};
    const std::string compiler_path = value_after(answer, "\nCOMPILER_PATH=", "\n");
    for (const std::string_view directory : util::split(compiler_path, ":"))
        line.program_directories.emplace_back(directory);
    if (const std::string target = value_after(answer, "Target: ", "\n"); !target.empty()) {
        const std::string host = value_after(answer, " --host=", " \n");
        line.cross_prefix = target == host ? "" : target + "-";
        line.is_for_other_processor = !host.empty() && !target.starts_with(host.substr(0, host.find('-')));
    }

    const auto add = [&](const Words& more) { line.arguments.insert(line.arguments.end(), more.begin(), more.end()); };
    for (std::size_t index = 1; index < words.size(); ++index) {
        const std::string& word = words[index];
        const auto run =
            word.starts_with(input_marker) ? util::parse_number(word.substr(input_marker.size())) : std::nullopt;
        if (run && *run < question.runs.size())
            add(question.runs[*run]);
        else if (word == directory_marker)
            add(question.directories);
        else
            line.arguments.push_back(word == no_output && words[index - 1] == "-o" ? question.output : word);
    }
    return line;
}

// A build's links run in many directories. Where the answer cannot depend on that, they share one question.
bool depends_on_directory(const host::Machine& machine, const std::string& program, const Words& options) {
    const auto is_relative = [](std::string_view path) { return !path.starts_with('/'); };
    const auto names_path = [](const std::string& option) {
        return !option.starts_with('-') || in_word_list("--* -T* -fuse-ld=.* -fsanitize-*", option);
    };
    const auto has_relative_entry = [&](std::string_view variable) {
        const auto value = machine.variable(variable);
        return value && std::ranges::any_of(util::split(*value, ":", util::EmptyParts::keep), is_relative);
    };
    return (program.contains('/') && is_relative(program)) || std::ranges::any_of(options, names_path) ||
           std::ranges::any_of(std::array{"PATH", "LIBRARY_PATH", "COMPILER_PATH", "GCC_EXEC_PREFIX"},
                               has_relative_entry);
}

}  // namespace

std::optional<std::string> objection_to(const host::Machine& machine, const std::string& program, bool typed_by_user) {
    if (!machine.which(program)) return fmt::format("`{}` is not installed, or not on `PATH`", program);
    if (typed_by_user || host::is_trusted_tool(machine, program)) return std::nullopt;
    return fmt::format("`{}` was not run, as it is neither on `PATH` nor part of an installed package", program);
}

bool is_inert(std::string_view word) {
    return !word.starts_with('@') && word.find_first_of("$`\"'\\;&|<>(){}*?!#\n\t ") == std::string_view::npos;
}

std::string first_complaint(std::string_view output) {
    const auto lines = util::split(output, "\n");
    const auto complaint = std::ranges::find_if(
        lines, [](std::string_view line) { return line.contains("error: ") || line.contains("fatal "); });
    if (complaint != lines.end()) return std::string(*complaint);
    return lines.empty() ? "it prints nothing" : std::string(lines.back());
}

std::expected<LinkerLine, std::string> ask_driver(const host::Machine& machine, const std::string& program,
                                                  const Words& arguments, bool typed_by_user) {
    if (const auto objection = objection_to(machine, program, typed_by_user)) return std::unexpected(*objection);
    auto question = make_question(arguments, typed_by_user);
    if (!question) return std::unexpected(question.error());
    if (question->positional.empty()) return std::unexpected("the command names no input");
    model_prefixes(machine, *question);

    // With -save-temps, gcc only names its temporary files; without, it creates them even under -###.
    Words asked{program, "-###", "-save-temps", std::string(directory_marker), "-o", std::string(no_output)};
    if (!machine.sysroot().empty()) asked.push_back("--sysroot=" + machine.sysroot());
    asked.insert(asked.end(), question->options.begin(), question->options.end());
    asked.insert(asked.end(), question->positional.begin(), question->positional.end());

    // A compiler's name may lead to ccache, which would otherwise update its statistics.
    host::Machine place = machine.with({.environment = {{"CCACHE_DISABLE", "1"}}});
    if (!typed_by_user && !depends_on_directory(machine, program, question->options)) place = place.in_directory("/");
    const auto answer = host::ask_tool(place, asked);
    if (!answer) return std::unexpected(fmt::format("`{}` does not answer", program));
    if (!answer->has_run())
        return std::unexpected(fmt::format("`{}` does not run: {}", program, first_complaint(answer->err)));
    if (answer->status != 0 || answer->err.contains(": error: "))
        return std::unexpected(fmt::format("`{}` rejects the command: {}", program, first_complaint(answer->err)));
    auto line = read_answer(answer->err, *question);
    if (!line) return std::unexpected(fmt::format("`{}` shows no link step for this command", program));
    return std::move(*line);
}

}  // namespace linkcheck::link
