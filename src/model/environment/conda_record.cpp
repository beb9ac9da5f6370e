#include "model/environment/conda_record.hpp"

#include "model/environment/sha256.hpp"

#include <algorithm>
#include <rapidjson/encodedstream.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>
#include <utility>

namespace linkcheck::environment {
namespace {

// Records run to many megabytes, so they are read as events, and by RapidJSON: nlohmann's lexer took a quarter of an
// audit.
class RecordReader : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, RecordReader> {
public:
    // NOLINTBEGIN(readability-identifier-naming,bugprone-derived-method-shadowing-base-method): RapidJSON's names
    bool Key(const char* name, rapidjson::SizeType length, bool /*is_passing*/) {
        if (depth_ == 1) section_.assign(name, length);
        if (depth_ == path_depth) field_.assign(name, length);
        return true;
    }
    bool String(const char* text, rapidjson::SizeType length, bool /*is_passing*/) {
        const std::string_view value(text, length);
        if (in_path_entry())
            read_path_field(value);
        else if (depth_ == 2 && section_ == "files")
            names_.emplace_back(value);
        else if (depth_ == 2 && section_ == "depends")
            read_dependency(value);
        else if (depth_ == 1 && section_ == "extracted_package_dir")
            record_.unpacked_in = value;
        else if (depth_ == 1 && section_ == "channel")
            record_.channel = value;
        return true;
    }
    bool Uint(unsigned value) { return Uint64(value); }
    bool Uint64(std::uint64_t value) {
        if (in_path_entry() && field_ == "size_in_bytes") entry_.file.size = value;
        return true;
    }
    bool StartObject() { return ++depth_ <= deepest; }
    bool EndObject(rapidjson::SizeType members) {
        if (in_path_entry()) finish_path_entry();
        return EndArray(members);
    }
    bool StartArray() { return ++depth_ <= deepest; }
    bool EndArray(rapidjson::SizeType /*elements*/) {
        --depth_;
        return true;
    }
    // NOLINTEND(readability-identifier-naming,bugprone-derived-method-shadowing-base-method)

    CondaRecord finish() && {
        if (record_.files.empty()) {
            for (std::string& name : names_) record_.files.push_back({.path = std::move(name)});
        }
        relocate_noarch_paths();
        return std::move(record_);
    }

private:
    static constexpr int path_depth = 4;  // {"paths_data": {"paths": [{
    static constexpr int deepest = 64;

    struct PathEntry {
        ListedFile file;
        std::string packaged_hash;
        std::string installed_hash;
        bool has_placeholder = false;
        bool is_directory = false;
    };

    bool in_path_entry() const { return depth_ == path_depth && section_ == "paths_data"; }

    // `name`, `name >=1`, `name>=1` or `channel::name[build=*]`. One with a condition need not be installed.
    void read_dependency(std::string_view spec) {
        if (spec.contains("; if") || spec.contains("when=")) return;
        spec = spec.substr(0, spec.find_first_of(" <>=!~["));
        record_.depends.emplace_back(spec.substr(spec.rfind(':') + 1));
    }

    void read_path_field(std::string_view value) {
        const std::string_view field = field_;
        if (field == "_path")
            entry_.file.path = value;
        else if (field == "sha256")
            entry_.packaged_hash = value;
        else if (field == "sha256_in_prefix")
            entry_.installed_hash = value;
        else if (field == "prefix_placeholder")
            entry_.has_placeholder = true;
        else if (field == "path_type") {
            entry_.file.is_symlink = value == "softlink";
            entry_.is_directory = value == "directory";
        }
    }

    void finish_path_entry() {
        PathEntry entry = std::exchange(entry_, {});
        if (entry.is_directory || entry.file.path.empty()) return;
        const bool rewritten =
            entry.has_placeholder || (!entry.installed_hash.empty() && entry.installed_hash != entry.packaged_hash);
        entry.file.holds_prefix = rewritten && !entry.file.is_symlink;
        if (rewritten || entry.file.is_symlink) entry.file.size.reset();
        if (!entry.file.is_symlink)
            entry.file.sha256 = parse_sha256(rewritten ? entry.installed_hash : entry.packaged_hash);
        record_.files.push_back(std::move(entry.file));
    }

    // For a noarch package, conda's `paths_data` keeps the paths of the archive; only `files` has the installed ones.
    void relocate_noarch_paths() {
        constexpr std::string_view site = "site-packages/";
        constexpr std::string_view scripts = "python-scripts/";
        const auto installed =
            std::ranges::find_if(names_, [&](const std::string& name) { return name.contains(site); });
        const std::string python_directory =
            installed == names_.end() ? "" : installed->substr(0, installed->find(site));
        for (ListedFile& file : record_.files) {
            if (file.path.starts_with(site)) file.path.insert(0, python_directory);
            if (file.path.starts_with(scripts)) file = {.path = "bin/" + file.path.substr(scripts.size())};
        }
    }

    CondaRecord record_;
    std::vector<std::string> names_;
    PathEntry entry_;
    std::string section_;
    std::string field_;
    int depth_ = 0;
};

}  // namespace

std::optional<CondaRecord> parse_conda_record(std::string_view text) {
    RecordReader reader;
    rapidjson::MemoryStream bytes(text.data(), text.size());
    rapidjson::EncodedInputStream<rapidjson::UTF8<>, rapidjson::MemoryStream> stream(bytes);
    if (rapidjson::Reader().Parse(stream, reader).IsError()) return std::nullopt;
    return std::move(reader).finish();
}

std::optional<CondaName> parse_conda_name(std::string_view file_name) {
    constexpr std::string_view suffix = ".json";
    if (!file_name.ends_with(suffix)) return std::nullopt;
    file_name.remove_suffix(suffix.size());
    const std::size_t build = file_name.rfind('-');
    if (build == std::string_view::npos || build == 0) return std::nullopt;
    const std::size_t version = file_name.rfind('-', build - 1);
    if (version == std::string_view::npos) return std::nullopt;
    return CondaName{.name = std::string(file_name.substr(0, version)),
                     .version = std::string(file_name.substr(version + 1, build - version - 1)),
                     .build = std::string(file_name.substr(build + 1))};
}

}  // namespace linkcheck::environment
