#include "checks/cures/link_cures.hpp"
#include "checks/link_wording.hpp"
#include "util/path.hpp"
#include "util/prose.hpp"
#include "util/text.hpp"
#include "util/word_list.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace linkcheck::checks::linking {
namespace {

// The argument as it was meant, if a word processor, a Windows editor or a web page has changed it.
std::string as_meant(std::string text) {
    for (const std::string_view dash : {"\u2010", "\u2011", "\u2013", "\u2014", "\u2212"})
        text = util::replace_all(text, dash, "-");
    for (const std::string_view mark : {"\r", "\ufeff", "\u200b", "\u201c", "\u201d"})
        text = util::replace_all(text, mark, "");
    return std::string(util::trim(util::replace_all(text, "\u00a0", " ")));
}

// The file of that directory whose name is one or two letters away.
std::optional<std::string> similar_file(const LinkScene& scene, const std::string& path) {
    const std::string_view name = util::base_name(path);
    const std::string_view suffix = name.substr(std::min(name.rfind('.'), name.size()));
    for (const host::DirectoryEntry& entry : scene.machine().list(util::directory_name(path))) {
        std::string other = path.substr(0, path.size() - name.size()) + entry.name;
        if (name.size() < 6 || !entry.name.ends_with(suffix) || util::edit_distance(name, entry.name) > 2) continue;
        if (!scene.command().has(other) && other != scene.job().output) return other;
    }
    return std::nullopt;
}

void explain(const LinkScene& scene, const link::Fault& fault, Finding& finding) {
    Words& evidence = finding.evidence;
    if (!fault.script.empty()) {
        evidence.push_back(fmt::format("the linker script `{}` asks for `{}`", shown(scene, fault.script), fault.name));
        if (fault.name.starts_with('/') && !scene.link.sysroot.empty() && fault.path == fault.name)
            evidence.emplace_back(
                "a script's absolute names get the sysroot in front only if the script lies inside the sysroot");
    } else if (const std::string meant = as_meant(fault.name); meant != fault.name) {
        evidence.push_back(
            fmt::format("it differs from `{}` by a typographic or invisible character, such as an en dash, "
                        "a carriage return or a byte order mark",
                        meant));
        offer(scene, fix::doing(fix::ReplaceArgument{fault.name, link::split_words(meant)}), finding);
        return;
    } else if (fault.name.find_first_of("*$~`") != std::string::npos) {
        evidence.push_back(fmt::format("no shell expanded `{}`, or the pattern matched nothing", fault.name));
    } else if (fault.name.starts_with('@')) {
        evidence.emplace_back("a response file that cannot be read is taken for an input of that name");
    } else if (const auto other = similar_file(scene, fault.name)) {
        evidence.push_back(fmt::format("`{}` exists, and its name is close", *other));
        offer(scene, fix::guess(fix::doing(fix::ReplaceArgument{fault.name, {*other}})), finding);
    } else if (const std::string_view parent = util::directory_name(fault.path); !scene.machine().exists(parent)) {
        evidence.push_back(fmt::format("the directory `{}` does not exist either", parent));
    }
    offer_other_copies(scene, fault.argument, fault.path, finding);
    offer_packages(scene, util::base_name(fault.path), finding);
}

Finding missing_start_files(const LinkScene& scene, const Words& names) {
    Finding finding{.code = Code::missing_input,
                    .summary = fmt::format("the compiler cannot find its start-up {} {}",
                                           by_number(names.size(), "file", "files"), util::listed_code(names)),
                    .subjects = names};
    if (scene.link.target)
        finding.evidence.push_back(fmt::format("the link is for {}", elf::describe(*scene.link.target)));
    if (!scene.link.sysroot.empty()) {
        finding.evidence.push_back(
            fmt::format("they are sought under the sysroot `{}`", shown(scene, scene.link.sysroot)));
        finding.fixes.push_back(fix::advice("use a sysroot that holds the C library's development files"));
    } else if (scene.command().has("-m32") || scene.command().has("-mx32")) {
        finding.fixes.push_back(
            fix::advice("install the 32-bit development files: `gcc-multilib` with apt, `glibc-devel.i686` with dnf"));
    } else {
        finding.fixes.push_back(
            fix::advice("install the C library's development files: `libc6-dev` with apt, `glibc-devel` with dnf"));
    }
    return finding;
}

}  // namespace

bool is_missing_start_file(const LinkScene& scene, const link::Fault& fault) {
    return fault.kind == link::Fault::Kind::file_not_found &&
           util::in_word_list("crt* Scrt* rcrt* gcrt* grcrt*", util::base_name(fault.name)) &&
           !scene.command().has(fault.argument);
}

Findings missing_inputs(const LinkScene& scene, const Faults& faults) {
    constexpr std::size_t most_explained = 3;
    Words start_files;
    Finding finding{.code = Code::missing_input};
    Words& names = finding.subjects;
    for (const link::Fault* fault : faults) {
        if (is_missing_start_file(scene, *fault)) {
            start_files.push_back(fault->name);
            continue;
        }
        names.push_back(fault->path);
        if (names.size() <= most_explained && scene.context.investigate) explain(scene, *fault, finding);
    }
    Findings findings;
    if (!start_files.empty()) findings.push_back(missing_start_files(scene, start_files));
    if (names.empty()) return findings;
    finding.file = scene.machine().tidy(names.front());
    finding.summary = fmt::format("the {} {} {} not exist", by_number(names.size(), "input", "inputs"),
                                  util::listed_code(names), by_number(names.size(), "does", "do"));
    if (!names.front().starts_with('/'))
        finding.evidence.push_back(fmt::format("relative paths start at `{}`", scene.machine().directory()));
    if (finding.fixes.empty())
        finding.fixes.push_back(
            fix::advice(fmt::format("build {} first, or run the command in the directory that it was written for",
                                    by_number(names.size(), "it", "them"))));
    findings.push_back(std::move(finding));
    return findings;
}

Finding missing_linker(const LinkScene& scene) {
    const std::string& name = scene.job().linker.name;
    const std::string_view kind = std::string_view(name).substr(name.find('.') + 1);
    Finding finding{.code = Code::missing_input,
                    .summary = fmt::format("the linker `{}` is not installed", name),
                    .evidence = {"it is neither among the compiler's own programs nor on `PATH`"},
                    .fixes = {fix::advice(fmt::format("install the package `{}`",
                                                      util::in_word_list("lld mold", kind) ? kind : "binutils"))},
                    .subjects = {name}};
    if (const auto path = scene.machine().which(name); path && util::in_word_list("lld mold", kind)) {
        finding.summary = fmt::format("a cross compiler does not find the linker `{}`", *path);
        finding.evidence = {
            fmt::format("on `PATH` it seeks only `TARGET-{}`, where `-dumpmachine` prints the target", name)};
        finding.fixes = {fix::advice("put a symlink with that name to it on `PATH`")};
    }
    offer(scene, removing(fmt::format("-fuse-ld={}", kind)), finding);
    return finding;
}

Finding missing_output_directory(const LinkScene& scene, const link::Fault& fault) {
    const std::string directory = scene.machine().tidy(fault.path);
    Finding finding{.code = Code::missing_input,
                    .summary = fmt::format("the directory for the output `{}` does not exist", fault.name),
                    .file = directory,
                    .subjects = {fault.path},
                    .symptoms = {fault.name}};
    std::string_view parent = directory;
    while (parent != "/" && !scene.machine().exists(parent)) parent = util::directory_name(parent);
    if (scene.machine().is_directory(parent) && scene.machine().is_writable(parent))
        finding.fixes.push_back(fix::doing(fix::MakeDirectory{directory}));
    return finding;
}

}  // namespace linkcheck::checks::linking
