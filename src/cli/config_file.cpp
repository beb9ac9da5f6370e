#include "cli/config_file.hpp"

#include "host/stream.hpp"
#include "util/path.hpp"
#include "util/text.hpp"
#include "util/word_list.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <sstream>

namespace linkcheck::cli {
namespace {

// Whoever wrote the working directory's file need not be the user. So it cannot choose what is read, run or written.
constexpr std::string_view for_any_file =
    "target self-contained allow select ignore strict baseline gpu no-symbols verify";
constexpr std::string_view never_in_a_file = "config help version apply";
constexpr std::string_view relative_to_the_file = "baseline sysroot";

std::expected<std::string, std::string> text_of(const host::Machine& machine, const std::string& path) {
    constexpr std::size_t longest = 1U << 20U;
    std::string text;
    const auto read = host::read_in_pieces(
        machine, path, [&](std::string_view piece) { return text.append(piece).size() <= longest; });
    if (!read) return std::unexpected(host::describe(read.error()));
    if (text.size() > longest) return std::unexpected("it is larger than 1 MiB");
    if (text.contains('\0')) return std::unexpected("it is not UTF-8 text");
    if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
    return text;
}

std::expected<CLI::Option*, std::string> option_for(CLI::App& app, const CLI::ConfigItem& item, bool is_named) {
    if (!item.parents.empty())
        return std::unexpected(
            fmt::format("options stand at the top, not under `[{}]`", util::join(item.parents, ".")));
    const std::string name = util::replace_all(item.name, "_", "-");
    CLI::Option* option = app.get_option_no_throw("--" + name);
    if (option == nullptr) {
        std::vector<std::string> names;
        for (const CLI::Option* known : app.get_options()) names.push_back(known->get_single_name());
        const auto near = util::nearest_word(name, names);
        return std::unexpected(
            fmt::format("`{}` is no option{}", item.name, near ? fmt::format("; the nearest is `{}`", *near) : ""));
    }
    if (util::in_word_list(never_in_a_file, name))
        return std::unexpected(fmt::format("`{}` is only for the command line", name));
    if (!is_named && !util::in_word_list(for_any_file, name))
        return std::unexpected(fmt::format(
            "a file that is merely found here can only choose and filter findings; to set `{}`, name it with --config",
            name));
    return option;
}

}  // namespace

std::expected<commands::Table, std::string> read_config(CLI::App& app, const std::optional<std::string>& named) {
    const std::string path = named.value_or(default_config);
    const auto refuse = [&](std::string_view why) { return std::unexpected(fmt::format("in `{}`: {}", path, why)); };
    commands::Table table{
        .name = "config", .title = fmt::format("options from `{}`", path), .columns = {"option", "value"}};
    const host::Machine machine({});
    // CLI11 gives no value for `--config ''`.
    if (!named && (app.count("--config") > 0 || !machine.is_file(path))) return table;
    const auto text = text_of(machine, path);
    if (!text) return std::unexpected(fmt::format("cannot read `{}`: {}", path, text.error()));
    try {
        std::istringstream stream(*text);
        for (CLI::ConfigItem& item : CLI::ConfigTOML().from_config(stream)) {
            const auto option = option_for(app, item, named.has_value());
            if (!option) return refuse(option.error());
            const std::string name = (*option)->get_single_name();
            if (std::ranges::any_of(table.rows, [&](const auto& row) { return row.front() == name; }))
                return refuse(fmt::format("`{}` is set twice", name));
            // CLI11 reads an empty list as one empty value, and parts the lists of a repeated key with `%%`.
            std::erase_if(item.inputs,
                          [](const std::string& value) { return util::is_one_of(value, {"", "{}", "%%"}); });
            if ((*option)->count() > 0 || item.inputs.empty()) continue;
            if (util::in_word_list(relative_to_the_file, name) && path.contains('/'))
                for (std::string& value : item.inputs) value = util::join_path(util::directory_name(path), value);
            (*option)->add_result(item.inputs);
            (*option)->run_callback();
            table.rows.push_back({name, util::join(item.inputs, ", ")});
        }
    } catch (const CLI::Error& error) {
        return refuse(error.what());
    } catch (const std::invalid_argument& error) {
        return refuse(error.what());
    }
    return table;
}

}  // namespace linkcheck::cli
