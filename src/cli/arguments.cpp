#include "cli/arguments.hpp"

#include "cli/commands.hpp"
#include "cli/config_file.hpp"
#include "cli/gate_choices.hpp"
#include "cli/usage.hpp"
#include "report/help.hpp"
#include "util/prose.hpp"
#include "util/text.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <fmt/format.h>
#include <unistd.h>

namespace linkcheck::cli {
namespace {

// The options whose values are checked here, so that a mistake gets a message in linkcheck's words.
struct Choices {
    std::string format = "text";
    std::string color = "auto";
    std::vector<std::string> gpus;
    std::vector<std::string> ignored;
    GateChoices gate;
};

std::unexpected<EarlyExit> mistake(std::string_view text) {
    return std::unexpected(EarlyExit{fmt::format("linkcheck: {}\n", util::printable(text)), true});
}

// Each also has a row in option_scope.cpp, which says who heeds it.
void add_options(CLI::App& app, Invocation& invocation, Choices& choices) {
    commands::Options& options = invocation.options;
    const auto add_list = [&](const char* name, std::vector<std::string>& values, const char* description) {
        return app.add_option(name, values, description)->allow_extra_args(false);
    };
    app.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
    app.add_option("--format", choices.format, util::join(report::format_names(), ", "))->option_text("FORMAT");
    app.add_option("--sysroot", invocation.sysroot, "Inspect another root, such as an unpacked image")
        ->option_text("DIR");
    app.add_option("--host", options.host, "This program opens the file with dlopen")->option_text("PROGRAM");
    add_list("--after", options.after, "This library was loaded earlier; may repeat")->take_all()->option_text("LIB");
    add_list("--gpu", choices.gpus, "The GPU that must run it: sm_86 or 8.6")->take_all()->option_text("GPU");
    app.add_flag_callback("--no-symbols", [&] { options.symbols = false; }, "Resolve libraries only");
    app.add_option("--why", invocation.why, "Show the chains that bring this library in")->option_text("LIB");
    add_list("--symbol", invocation.symbols, "With find: who defines this symbol; may repeat")
        ->take_all()
        ->option_text("NAME");
    app.add_flag("--bindings", options.bindings, "List the library that supplies each symbol");
    app.add_flag("--verify", options.verify_hashes, "In an audit, also compare each file's SHA-256");
    app.add_flag("-v,--verbose", options.verbose, "Fold nothing, and show every candidate tried");
    app.add_flag("-q,--quiet", invocation.quiet, "Print only errors and warnings");
    app.add_option("--color", choices.color, "auto, always or never; NO_COLOR also turns it off")->option_text("WHEN");
    add_list("--ignore", choices.ignored, "Silence a finding code; may repeat")
        ->take_all()
        ->delimiter(',')
        ->option_text("CODE");
    app.add_flag("--apply", invocation.applies, "With fix: make the changes to files");
    Shipping& shipping = invocation.shipping;
    app.add_option("-w,--wheel-dir", shipping.wheel_directory, "With repair: the folder; by default wheelhouse")
        ->option_text("DIR");
    app.add_option("--plat", shipping.platform, "With repair: the tag that the wheel must meet")->option_text("TAG");
    app.add_flag("--only-plat", shipping.only_platform, "With repair: add no older tag to that");
    app.add_option("-z,--zip-level", shipping.compression, "With repair: pack with zlib, at level 0 to 9")
        ->option_text("N");
    app.add_option("-o,--output", shipping.output, "With bundle: the folder to fill")->option_text("DIR");
    add_list("--add", shipping.added, "With bundle: also take this library; may repeat")
        ->take_all()
        ->option_text("LIB");
    add_list("--exclude", shipping.excluded, "With repair or bundle: leave out; may repeat")
        ->take_all()
        ->option_text("GLOB");
    add_list("--target", choices.gate.targets, "Must also load there, as on rhel-8; may repeat")
        ->take_all()
        ->delimiter(',')
        ->option_text("NAME");
    app.add_flag("--self-contained", options.gate.is_self_contained, "A release must hold all that it loads");
    add_list("--allow", options.gate.allowed, "A library that users install themselves")
        ->take_all()
        ->delimiter(',')
        ->option_text("NAME");
    add_list("--select", choices.gate.selected, "Turn on unused-library or underlinked-library")
        ->take_all()
        ->delimiter(',')
        ->option_text("CODE");
    app.add_option("--baseline", invocation.baseline, "Findings in this JSON report do not fail the run")
        ->option_text("REPORT");
    app.add_option("--config", choices.gate.config, "Options from TOML; by default linkcheck.toml")
        ->option_text("FILE");
    app.add_flag("--strict", invocation.strict, "Warnings fail too");
    app.set_help_flag("-h,--help", "Print this help and exit");
    app.set_version_flag("--version", "linkcheck " LINKCHECK_VERSION, "Print the version and exit");
}

std::vector<OptionHelp> known_options() {
    Invocation invocation;
    Choices choices;
    CLI::App app;
    add_options(app, invocation, choices);
    std::vector<OptionHelp> known;
    for (const CLI::Option* option : app.get_options()) {
        const std::string name = "--" + option->get_single_name();
        const std::string letter = option->get_snames().empty() ? "" : "-" + option->get_snames().front() + ", ";
        known.push_back(
            {name, fmt::format("{}{} {}", letter, name, option->get_option_text()), option->get_description()});
    }
    return known;
}

const Subcommand* command_named(std::string_view name) {
    const auto* found = std::ranges::find(subcommands, name, &Subcommand::name);
    return found == subcommands.end() ? nullptr : found;
}

std::string hint_for_option(const std::string& typed) {
    const std::size_t dashes = std::min(typed.find_first_not_of('-'), typed.size());
    const std::string name = typed.substr(dashes, typed.find('=') - dashes);
    if (report::format_named(name)) return fmt::format("`--format {}` chooses that format", name);
    if (command_named(name) != nullptr && name != "help") return fmt::format("the command is `linkcheck {}`", name);
    std::vector<std::string> names;
    for (const OptionHelp& option : known_options()) names.push_back(option.name);
    const auto near = name.size() > 1 ? util::nearest_word("--" + name, names) : std::nullopt;
    return near ? fmt::format("the nearest is `{}`", *near) : "see `linkcheck help options`";
}

// 86 for `sm_86`, `compute_86`, `sm_86a`, `8.6` and `86`.
std::optional<int> parse_gpu(const std::string& spelling) {
    std::string text = util::lower(spelling);
    for (const std::string_view prefix : {"sm_", "sm", "compute_"})
        if (text.starts_with(prefix)) text.erase(0, prefix.size());
    if (text.ends_with('a') || text.ends_with('f')) text.pop_back();
    if (text.size() > 2 && text[text.size() - 2] == '.') text.erase(text.size() - 2, 1);
    const std::uint64_t number = util::parse_number(text).value_or(0);
    return number >= 20 && number < 1000 ? std::optional(static_cast<int>(number)) : std::nullopt;
}

std::expected<Invocation, EarlyExit> apply(const Choices& choices, Invocation invocation) {
    const auto format = report::format_named(choices.format);
    if (!format) {
        const auto near = util::nearest_word(util::lower(choices.format), report::format_names());
        return mistake(fmt::format("`{}` is no format; {}", choices.format,
                                   near ? fmt::format("the nearest is `{}`", *near)
                                        : "--format takes " + util::join(report::format_names(), ", ")));
    }
    invocation.format = *format;
    if (!util::is_one_of(choices.color, {"auto", "always", "never"}))
        return mistake(fmt::format("--color takes auto, always or never, not `{}`", choices.color));
    if (choices.color != "auto") invocation.color = choices.color == "always" ? Color::always : Color::never;
    for (const std::string& spelling : choices.gpus) {
        if (spelling.empty()) continue;
        const auto gpu = parse_gpu(spelling);
        if (gpu && invocation.options.gpu.value_or(*gpu) != *gpu)
            return mistake("--gpu takes one GPU; run linkcheck once for each");
        invocation.options.gpu = gpu;
        if (!gpu)
            return mistake(fmt::format("--gpu takes a compute capability such as sm_86 or 8.6, not `{}`; "
                                       "`nvidia-smi --query-gpu=compute_cap --format=csv` prints it",
                                       spelling));
    }
    for (const std::string& name : choices.ignored) {
        const auto code = code_named(name);
        if (!code) return mistake(report::unknown_code_message(name));
        invocation.ignored.push_back(*code);
    }
    if (const auto chosen = choose_gate(choices.gate, invocation); !chosen) return mistake(chosen.error());
    return invocation;
}

// A bare `--color` means always, as in `ls` and `grep`, and must not swallow the path after it.
void complete_bare_color(std::vector<std::string>& arguments) {
    for (std::size_t i = 0; i < arguments.size(); ++i)
        if (arguments[i] == "--color" &&
            (i + 1 == arguments.size() || !util::is_one_of(arguments[i + 1], {"auto", "always", "never"})))
            arguments[i] = "--color=always";
}

// Leaves the other arguments, in their order.
std::expected<void, EarlyExit> take_options(std::vector<std::string>& arguments, Invocation& invocation,
                                            Choices& choices) {
    complete_bare_color(arguments);
    CLI::App app;
    add_options(app, invocation, choices);
    app.allow_extras();
    try {
        std::ranges::reverse(arguments);
        app.parse(arguments);
    } catch (const CLI::CallForHelp&) {
        const Subcommand* command = app.remaining().empty() ? nullptr : command_named(app.remaining().front());
        return std::unexpected(EarlyExit{command != nullptr ? usage_of(*command, known_options()) : overview()});
    } catch (const CLI::ArgumentMismatch& error) {
        const std::string_view text = error.what();  // "--format: 1 required FORMAT missing"
        return mistake(text.ends_with("missing") ? fmt::format("{} needs a value", text.substr(0, text.find(':')))
                                                 : std::string(text));
    } catch (const CLI::CallForVersion& version) {
        return std::unexpected(EarlyExit{fmt::format("{}\n", version.what())});
    } catch (const CLI::ParseError& error) {
        return mistake(fmt::format("{}; see `linkcheck help options`", error.what()));
    }
    for (const CLI::Option* option : app.get_options())
        if (option->count() > 0) invocation.given_options.push_back("--" + option->get_single_name());
    invocation.options.gate.is_typed = !choices.gate.targets.empty() || invocation.options.gate.is_self_contained;
    auto from_config = read_config(app, choices.gate.config);
    if (!from_config) return mistake(from_config.error());
    invocation.from_config = std::move(*from_config);
    arguments = app.remaining();
    return {};
}

// The operands of `link` and `find` are another program's options, so the command's name is taken here, not by CLI11.
std::expected<Invocation, EarlyExit> take_command(Invocation invocation) {
    std::vector<std::string>& operands = invocation.operands;
    invocation.is_fix = !operands.empty() && operands.front() == "fix";
    if (invocation.is_fix) operands.erase(operands.begin());
    if (const Subcommand* named = operands.empty() ? nullptr : command_named(operands.front())) {
        if (invocation.is_fix && util::is_one_of(named->name, {"fix", "run", "repair", "bundle", "help"}))
            return mistake(
                fmt::format("`fix` does not go with `{}`; name a file, as in `linkcheck fix ./app`", named->name));
        invocation.command = named->command;
        operands.erase(operands.begin());
    }
    // Without `--`, the command's own `-v` would silently be taken for linkcheck's.
    if (invocation.command == Command::run && !operands.empty())
        return mistake("put `--` before the command, as in `linkcheck run -- python train.py`");
    for (const std::string& operand : operands) {
        if (!operand.starts_with('-') || operand == "-" || operand.contains(' ')) continue;
        if (invocation.command == Command::link)
            return mistake("put `--` before the command, as in `linkcheck link -- cc main.o -lm`");
        if (invocation.command == Command::find && !operand.starts_with("--")) continue;
        if (invocation.command == Command::paths && operand.starts_with("-l"))
            return mistake(fmt::format("`{0}` is no option; `linkcheck find {0}` looks for that library", operand));
        return mistake(fmt::format("`{}` is no option; {}", operand, hint_for_option(operand)));
    }
    return invocation;
}

}  // namespace

std::vector<std::string> command_names() {
    std::vector<std::string> names;
    names.reserve(subcommands.size());
    for (const Subcommand& entry : subcommands) names.emplace_back(entry.name);
    return names;
}

std::expected<Invocation, EarlyExit> parse_arguments(std::vector<std::string> arguments) {
    Invocation invocation{.arguments = arguments};
    const auto separator = std::ranges::find(arguments, "--");
    const std::vector<std::string> literal(separator == arguments.end() ? separator : separator + 1, arguments.end());
    arguments.erase(separator, arguments.end());

    // Building the parser is a twentieth of a short run.
    Choices choices;
    const auto is_option = [](const std::string& word) { return word.starts_with('-'); };
    if (std::ranges::any_of(arguments, is_option) || access(default_config, F_OK) == 0)
        if (const auto taken = take_options(arguments, invocation, choices); !taken)
            return std::unexpected(taken.error());
    invocation.operands = std::move(arguments);
    auto parsed = take_command(std::move(invocation));
    if (!parsed) return parsed;
    parsed->operands.insert(parsed->operands.end(), literal.begin(), literal.end());
    if (!parsed->symbols.empty() && parsed->command != Command::find)
        return mistake("--symbol goes with `find`, as in `linkcheck find --symbol zlibVersion`");
    if (parsed->command == Command::link && !parsed->shipping.output.empty())
        return mistake("put `--` before the command, as in `linkcheck link -- cc main.o -lm`");
    if (parsed->applies && !parsed->is_fix)
        return mistake("--apply goes with `fix`, as in `linkcheck fix --apply ./app`");
    if (parsed->is_fix && parsed->command == Command::paths && parsed->operands.empty()) parsed->command = Command::fix;
    if (parsed->command == Command::paths && parsed->operands.empty() && parsed->why)
        return mistake("--why needs a library and a file, as in `linkcheck --why libgomp app`");
    if (parsed->why &&
        (parsed->command == Command::link || parsed->command == Command::find || parsed->command == Command::preflight))
        return mistake("--why traces what a finished file loads, as in `linkcheck --why libgomp app`");
    if (parsed->command == Command::paths && parsed->operands.empty())
        return std::unexpected(EarlyExit{overview(), true});
    if (parsed->command == Command::help && parsed->operands.size() == 1) {
        if (parsed->operands.front() == "options") return std::unexpected(EarlyExit{list_options(known_options())});
        if (const Subcommand* command = command_named(parsed->operands.front()))
            return std::unexpected(EarlyExit{usage_of(*command, known_options())});
    }
    return apply(choices, std::move(*parsed));
}

}  // namespace linkcheck::cli
