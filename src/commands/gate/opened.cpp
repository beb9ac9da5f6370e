#include "commands/gate/opened.hpp"

#include "checks/files/file_findings.hpp"
#include "checks/packages/environment_checks.hpp"
#include "model/environment/path_hints.hpp"
#include "model/release/release_floor.hpp"
#include "util/prose.hpp"
#include "util/text.hpp"

#include <fmt/format.h>

namespace linkcheck::commands {
namespace {

using ReleaseKind = release::Release::Kind;

Answer answer_for(const std::string& path, const archive::Problem& problem) {
    using Kind = archive::Problem::Kind;
    if (problem.kind == Kind::refused)
        return std::unexpected(Refusal{fmt::format("cannot unpack `{}`: {}", path, problem.text)});
    const bool is_cut = problem.kind == Kind::cut_short;
    return Report{.findings = {{.code = is_cut ? Code::truncated_file : Code::bad_archive,
                                .summary = fmt::format("`{}` {}", path, is_cut ? "is cut short" : "cannot be unpacked"),
                                .file = path,
                                .evidence = {problem.text},
                                .fixes = {fix::advice("download it or make it again")}}}};
}

void present_finding(const release::Release& release, Finding& finding) {
    const auto show = [&](std::string& text) { text = release.shown(text); };
    for (std::string* text : {&finding.summary, &finding.file, &finding.needed_by}) show(*text);
    for (std::vector<std::string>* list : {&finding.evidence, &finding.subjects, &finding.symptoms, &finding.affected})
        std::ranges::for_each(*list, show);
    for (Finding& folded : finding.folded) present_finding(release, folded);
    // What is shipped is cured in its files, not in this shell.
    std::ranges::stable_partition(finding.fixes, [](const Fix& fix) { return fix.overlay().environment.empty(); });
    for (Fix& fix : finding.fixes) {
        const bool is_for_elsewhere = release.kind == ReleaseKind::image && finding.code != Code::above_target;
        const std::string words = release.shown(fix.summary()), shell = fix.shell();
        if (words != fix.summary() || release.shown(shell) != shell || fix.verified)
            fix = fix::advice(words);
        else if (is_for_elsewhere && !shell.empty())
            fix = fix::advice(fmt::format("in the image, {}: `{}`", words, shell));
    }
}

}  // namespace

// A reader knows files by their inodes, which the next archive may get again.
Opened::Opened(release::Release opened, const checks::Context& here)
    : release(std::move(opened)), context(release.storage ? checks::Context{release.machine} : here) {}

const release::Contents& Opened::contents() const {
    if (!contents_) contents_ = release::list_contents(context.machine, *context.reader, release.root);
    return *contents_;
}

release::Loads Opened::load_on(const host::Machine& machine) const {
    std::optional<environment::Environment> folder;
    const checks::Wrappers wrappers;
    const auto is_wrapped = [&](const release::Binary& program) {
        if (release.kind == ReleaseKind::file) return false;
        if (!folder) folder.emplace(context.machine, release.root);
        const python::InstalledCode code(context.machine);
        return wrappers.of({context, *folder, code}, {.path = program.path}).has_value();
    };
    return {release, contents(), machine, *context.reader, is_wrapped};
}

compat::Floor Opened::floor() const {
    // A lone file's own libraries count, however they are found here.
    return release::floor_of(release,
                             load_on(release.kind == ReleaseKind::file ? release.machine : release.as_users_have_it()));
}

void Opened::present(Report& report) const {
    if (!release.storage) return;
    const auto show = [&](std::string& text) { text = release.shown(text); };
    for (Finding& finding : report.findings) present_finding(release, finding);
    for (ObjectRecord& object : report.objects) {
        show(object.path);
        for (ObjectRecord::Dependency& dependency : object.dependencies)
            if (dependency.path) show(*dependency.path);
    }
    std::ranges::for_each(report.idle_options, show);
    for (WheelRecord& wheel : report.wheels) show(wheel.path);
    for (CompatibilityRecord& record : report.compatibility) show(record.path);
    for (Table& table : report.tables) {
        show(table.title);
        show(table.about);
        for (std::vector<std::string>& row : table.rows) std::ranges::for_each(row, show);
    }
}

std::expected<std::deque<Opened>, Answer> open_input(const checks::Context& context, const std::string& path,
                                                     const Options& options) {
    const auto status = context.machine.status(path);
    if (!status || status->type == host::FileType::special || !context.machine.is_readable(path)) {
        const std::errc error = !status                                   ? status.error()
                                : status->type == host::FileType::special ? std::errc::no_such_device
                                                                          : std::errc::permission_denied;
        return std::unexpected(
            Answer(std::unexpected(Refusal{fmt::format("cannot open `{}`: {}", path, host::describe(error))})));
    }
    const archive::Unpacker::Settings settings{.keeps_all_bytes = options.verify_hashes,
                                               .progress = options.progress.of_bytes("unpacking")};
    std::deque<Opened> input;
    std::vector<std::pair<std::string, std::string>> queue{{path, context.machine.tidy(path)}};  // a path and its name
    for (std::size_t next = 0; next < queue.size(); ++next) {
        const auto [place, name] = queue[next];
        auto releases = release::open(context.machine, place, name, settings);
        if (!releases) return std::unexpected(answer_for(name, releases.error()));
        for (release::Release& found : *releases) {
            Opened& opened = input.emplace_back(std::move(found), context);
            if (opened.release.kind != ReleaseKind::folder && opened.release.kind != ReleaseKind::archive) continue;
            const release::Contents& contents = opened.contents();
            for (const std::string& wheel : contents.wheels) queue.emplace_back(wheel, opened.release.shown(wheel));
            if (opened.release.kind != ReleaseKind::folder) continue;
            if (!contents.binaries.empty())
                opened.release.unopened = contents.archives;
            else
                for (const std::string& inner : contents.archives) queue.emplace_back(inner, inner);
        }
    }
    return input;
}

Findings check_coverage(const std::deque<Opened>& input) {
    Report all;
    bool has_binary = false;
    for (const Opened& opened : input) {
        const release::Contents& contents = opened.contents();
        has_binary |= !contents.binaries.empty();
        Report report;
        for (const release::Binary& binary : contents.damaged)
            if (!binary.file->bytes.empty() && !environment::is_test_material(opened.release.inner(binary.path)))
                report.findings.push_back(checks::truncated_file(opened.context, binary.path, *binary.file));
        if (!contents.unreadable.empty())
            report.findings.push_back({.code = Code::unreadable_file,
                                       .summary = fmt::format("{} cannot be read, so the answer would be incomplete",
                                                              util::listed_code(contents.unreadable)),
                                       .file = contents.unreadable.front()});
        opened.present(report);
        all.add(std::move(report));
    }
    if (has_binary || !all.findings.empty()) return std::move(all.findings);
    const Opened& first = input.front();
    Finding none{.code = Code::not_checked,
                 .summary = fmt::format("`{}` holds no program and no shared library", first.release.name),
                 .file = first.release.name};
    if (const elf::File* file =
            first.release.kind == ReleaseKind::file ? first.context.file(first.release.root) : nullptr)
        none.summary = fmt::format("`{}` is {}, not a program or a shared library", none.file,
                                   file->headers ? "an object file or debug information" : file->identity.description);
    return {none};
}

}  // namespace linkcheck::commands
