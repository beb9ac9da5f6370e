#include "checks/cures/link_cures.hpp"

#include "checks/cures/installs.hpp"
#include "checks/cures/replacements.hpp"
#include "checks/link_wording.hpp"
#include "model/buildsys/source_tree.hpp"
#include "model/environment/copies.hpp"
#include "model/link/run_time.hpp"
#include "model/link/search_path.hpp"
#include "products/catalog.hpp"
#include "products/stub.hpp"
#include "util/path.hpp"
#include "util/text.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace linkcheck::checks::linking {
namespace {

void extend(Words& words, const Words& more) {
    for (const std::string& word : more)
        if (word == "-Xlinker" || word == "-rpath" || !std::ranges::contains(words, word)) words.push_back(word);
}

}  // namespace

std::string compiler_environment(const LinkScene& scene) {
    const auto program = scene.machine().which(scene.command().program());
    if (!program) return {};
    const std::string prefix(util::directory_name(util::directory_name(scene.machine().tidy(*program))));
    return scene.machine().is_directory(prefix + "/conda-meta") ? prefix : "";
}

Words places_near(const LinkScene& scene) {
    constexpr std::size_t most_places = 64;
    const host::Machine& machine = scene.machine();
    Words places;
    const auto add = [&](std::string_view directory) {
        if (places.size() < most_places) util::add_once(places, machine.tidy(directory));
    };
    for (const link::SearchDirectory& directory : scene.link.directories)
        if (directory.origin == link::SearchDirectory::Origin::command) add(directory.path);
    const std::string_view origin = util::directory_name(scene.job().output);
    for (const Words* lists : {&scene.job().rpath, &scene.job().rpath_link})
        for (const std::string& list : *lists)
            for (const std::string& directory : link::directories_in(list, origin)) add(directory);
    for (const std::string& flag : link::split_words(machine.variable("LDFLAGS").value_or("")))
        if (flag.starts_with("-L") && flag != "-L") add(flag.substr(2));
    if (const std::string prefix = compiler_environment(scene); !prefix.empty()) add(prefix + "/lib");
    add(".");
    for (const link::Input& input : scene.link.inputs)
        if (input.kind == link::Input::Kind::shared && input.argument == input.path)
            add(util::directory_name(input.path));
    return places;
}

bool is_searched(const LinkScene& scene, std::string_view directory) {
    return std::ranges::any_of(scene.link.directories, [&](const link::SearchDirectory& searched) {
        return scene.machine().same_file(searched.path, directory);
    });
}

bool is_stub(const LinkScene& scene, std::string_view path) {
    const elf::File* file = scene.context.file(path);
    return file && file->is_dynamic() && !file->damage && products::stub_evidence(*file);
}

bool is_usable(const LinkScene& scene, std::string_view path) {
    const elf::File* file = scene.context.file(path);
    if (!file || file->damage) return false;
    const auto fits = [&](const std::optional<elf::Headers>& headers) {
        return !headers || !scene.link.target || headers->target == *scene.link.target;
    };
    switch (file->identity.format) {
    case elf::Format::elf:
        return fits(file->headers) && !file->is_debug_info() && file->headers->section_table.count != 0;
    case elf::Format::linker_script:
    case elf::Format::thin_archive: return true;
    case elf::Format::archive: {
        const elf::Archive& archive = scene.shelf.archive(*file);
        return archive.flaw == elf::Archive::Flaw::none &&
               (archive.members.empty() || fits(elf::read_headers(archive.members.front().bytes)));
    }
    default: return false;
    }
}

std::string library_option(std::string_view file_name) {
    const std::string_view stem = util::library_stem(file_name);
    const bool is_plain = stem.starts_with("lib") && util::is_one_of(file_name.substr(stem.size()), {".so", ".a"});
    return is_plain ? fmt::format("-l{}", stem.substr(3)) : fmt::format("-l:{}", file_name);
}

std::string argument_for(const LinkScene& scene, const std::string& path) {
    const std::string_view name = util::base_name(path);
    if (name.ends_with(".o")) return shown(scene, path);
    const std::string option = library_option(name);
    const std::string stem(util::library_stem(name));
    Words rivals{std::string(name)};
    if (!option.starts_with("-l:"))
        rivals = scene.job().is_static ? Words{stem + ".a"} : Words{stem + ".so", stem + ".a"};
    for (const link::SearchDirectory& directory : scene.link.directories)
        for (const std::string& rival : rivals)
            if (const std::string first = util::join_path(directory.path, rival); scene.machine().exists(first))
                return scene.machine().same_file(first, path) ? option : shown(scene, path);
    return shown(scene, path);
}

Words run_time_flags(const LinkScene& scene, const std::string& path) {
    const elf::File* file = scene.context.file(path);
    if (!file || !file->is_dynamic() || is_stub(scene, path) || !link::runs_here(scene.link)) return {};
    const std::string directory(util::directory_name(scene.machine().tidy(path)));
    const bool is_toolchain_own = std::ranges::any_of(scene.link.directories, [&](const link::SearchDirectory& known) {
        return known.origin != link::SearchDirectory::Origin::command &&
               scene.machine().same_file(known.path, directory);
    });
    // A colon would split the entry, and the loader reads a dollar sign as a token.
    if (is_toolchain_own || directory.find_first_of(":$") != std::string::npos) return {};
    if (link::is_found_at_run_time(scene.machine(), *scene.context.reader, scene.link, path)) return {};
    return scene.command().for_linker({"-rpath", directory});
}

bool offer(const LinkScene& scene, Fix fix, Finding& finding) {
    const bool applies = fix.applied_to(scene.command()).has_value();
    if (applies) finding.fixes.push_back(std::move(fix));
    return applies;
}

Fix removing_bdynamic() {
    return fix::doing(fix::ReplaceArgument{"-Bdynamic"}, "remove `-Bdynamic`, which contradicts `-static`");
}

Fix removing(const std::string& argument) {
    return fix::doing(fix::ReplaceArgument{argument});
}

Fix appending(const Words& flags) {
    return fix::doing(fix::AddArguments{flags});
}

Fix adding_libraries(const LinkScene& scene, const Words& paths, bool must_be_kept) {
    Words arguments, flags;
    for (const std::string& path : paths) {
        util::add_once(arguments, argument_for(scene, path));
        extend(flags, run_time_flags(scene, path));
    }
    flags.insert(flags.begin(), arguments.begin(), arguments.end());
    if (must_be_kept) {
        const Words keep = scene.command().for_linker({"--no-as-needed"});
        flags.insert(flags.begin(), keep.begin(), keep.end());
    }
    return appending(flags);
}

Fix using_instead(const LinkScene& scene, const std::string& argument, const std::string& path) {
    Words words{shown(scene, path)};
    extend(words, run_time_flags(scene, path));
    return {.actions = {fix::ReplaceArgument{argument, words}},
            .gist = fmt::format("link {}`{}` in place of `{}`", is_stub(scene, path) ? "the stub " : "", words.front(),
                                argument)};
}

void offer_other_copies(const LinkScene& scene, const std::string& argument, const std::string& unusable,
                        Finding& finding, bool are_guesses) {
    constexpr std::size_t most_copies = 4;
    if (!scene.context.investigate || !scene.command().has(argument)) return;
    const host::Machine& machine = scene.machine();
    const std::string_view own_name = util::base_name(unusable);
    const std::string_view stem = util::library_stem(own_name);
    if (stem == own_name) return;
    Words near = places_near(scene);
    near.insert(near.begin(), std::string(util::directory_name(machine.tidy(unusable))));
    auto copies = environment::find_ranked(machine, {.near = near},
                                           [&](std::string_view name) { return util::library_stem(name) == stem; });
    std::ranges::stable_sort(copies, {}, [&](const environment::RankedFile& copy) {
        return std::pair(copy.source, util::base_name(copy.path) != own_name);
    });
    // A library that this project builds is mended here. Another project's namesake is no copy of it.
    const std::string tree = are_guesses ? buildsys::source_tree_of(machine, near.front()) : "";
    std::erase_if(copies, [&](const environment::RankedFile& copy) {
        return !tree.empty() && copy.source == environment::Source::project && !util::is_within(copy.path, tree);
    });
    const Demand demand(scene, unusable);
    Words tried{unusable};
    for (const auto& [copy, source] : copies) {
        if (tried.size() > most_copies) break;
        const auto is_same = [&](const std::string& other) { return machine.same_file(other, copy); };
        if (std::ranges::any_of(tried, is_same) || !is_usable(scene, copy)) continue;
        if (!demand.is_met_by(copy, source <= environment::Source::active_environment)) continue;
        tried.push_back(copy);
        finding.fixes.push_back(using_instead(scene, argument, copy));
        finding.fixes.back().is_guess = are_guesses || tried.size() > 2;
    }
}

void offer_packages(const LinkScene& scene, std::string_view file_name, Finding& finding) {
    // The packages would be for this machine's processor.
    const auto& host = scene.job().linker.host;
    if (host && scene.link.target && *host != *scene.link.target) return;
    offer_installs(scene.machine(), file_name, products::Purpose::linking, finding);
}

}  // namespace linkcheck::checks::linking
