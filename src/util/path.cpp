#include "util/path.hpp"

#include "util/text.hpp"

#include <algorithm>
#include <vector>

namespace linkcheck::util {

std::string join_path(std::string_view directory, std::string_view name) {
    if (directory.empty() || name.starts_with('/')) return std::string(name);
    std::string joined;
    joined.reserve(directory.size() + name.size() + 1);
    joined += directory;
    if (!directory.ends_with('/')) joined += '/';
    joined += name;
    return joined;
}

std::string_view base_name(std::string_view path) {
    return path.substr(path.rfind('/') + 1);
}

std::string_view directory_name(std::string_view path) {
    const std::size_t slash = path.rfind('/');
    if (slash == std::string_view::npos) return ".";
    return path.substr(0, std::max<std::size_t>(slash, 1));
}

std::string normal_path(std::string_view path) {
    const bool is_absolute = path.starts_with('/');
    if (is_absolute && !path.ends_with('/') && !path.ends_with('.') && !path.contains("//") && !path.contains("./"))
        return std::string(path);
    std::vector<std::string_view> parts;
    for (const std::string_view part : split(path, "/")) {
        if (part == ".." && !parts.empty() && parts.back() != "..")
            parts.pop_back();
        else if (part != "." && (part != ".." || !is_absolute))
            parts.push_back(part);
    }
    std::string normal = is_absolute ? "/" : "";
    for (const std::string_view part : parts) {
        if (!normal.empty() && !normal.ends_with('/')) normal += '/';
        normal += part;
    }
    return normal.empty() ? "." : normal;
}

bool is_within(std::string_view path, std::string_view directory) {
    if (directory.empty() || !path.starts_with(directory)) return false;
    return path.size() == directory.size() || directory.ends_with('/') || path[directory.size()] == '/';
}

std::string relative_path(std::string_view path, std::string_view directory) {
    const auto to = split(path, "/");
    const auto from = split(directory, "/");
    const auto [to_rest, from_rest] = std::ranges::mismatch(to, from);
    std::vector<std::string> parts(static_cast<std::size_t>(from.end() - from_rest), "..");
    parts.insert(parts.end(), to_rest, to.end());
    return parts.empty() ? "." : join(parts, "/");
}

std::string_view library_stem(std::string_view file_name) {
    if (const std::size_t versioned = file_name.find(".so."); versioned != std::string_view::npos)
        return file_name.substr(0, versioned);
    for (const std::string_view suffix : {".so", ".a"})
        if (file_name.ends_with(suffix)) return file_name.substr(0, file_name.size() - suffix.size());
    return file_name;
}

std::string_view plain_stem(std::string_view file_name) {
    constexpr std::size_t hash_length = 8;
    std::string_view stem = library_stem(file_name);
    while (stem.size() > hash_length + 1 &&
           stem.find_last_not_of("0123456789abcdef") == stem.size() - hash_length - 1 &&
           stem[stem.size() - hash_length - 1] == '-')
        stem.remove_suffix(hash_length + 1);
    return stem;
}

}  // namespace linkcheck::util
