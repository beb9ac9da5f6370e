#include "commands/bundle/bundle.hpp"

#include "commands/bundle/contents.hpp"
#include "elf/write/edited_copy.hpp"
#include "investigate/load_situation.hpp"
#include "model/compat/target.hpp"
#include "util/parallel.hpp"
#include "util/path.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>

namespace linkcheck::commands {
namespace {

using host::Done;
using host::NewFile;

Done write_bundled(const host::Machine& machine, const BundledFile& bundled, const std::string& root) {
    const std::string path = util::join_path(root, bundled.name), folder(util::directory_name(path));
    // No privileges travel with a copy.
    const std::uint32_t mode = machine.status(bundled.source).value_or(host::FileStatus{}).mode & 0777U;
    Done done = host::make_directories(folder)
                    .and_then([&] { return NewFile::beside(path); })
                    .and_then([&](const NewFile& file) {
                        return elf::write_edited(*bundled.file, bundled.edit, file)
                            .and_then([&](bool /*is_changed*/) { return file.set_mode(mode); })
                            .and_then([&] { return file.flush(); })
                            .and_then([&] { return file.commit(); });
                    });
    for (const std::string& link : bundled.links)
        if (done)
            done = NewFile::symlink_beside(util::join_path(folder, link), std::string(util::base_name(path)))
                       .and_then(&NewFile::commit);
    return done.transform_error(
        [&](const std::string& why) { return fmt::format("cannot write `{}`: {}", bundled.name, why); });
}

// Loads what the user asked for from the new folder, with no variable to help.
Findings replay_bundle(const checks::Context& context, const BundleContents& contents, const std::string& root,
                       const BundleOptions& options) {
    const checks::Context bare = context.with({.environment = {{"LD_LIBRARY_PATH", std::nullopt}}}).verdict_only();
    const auto is_left_out = [&](const std::string& name) { return std::ranges::contains(contents.left_out, name); };
    Findings findings;
    std::string host;
    for (const BundledFile& file : contents.files) {
        if (!file.is_asked_for) continue;
        const load::Request request{.path = util::join_path(root, file.name),
                                    .host = file.file->is_program() ? "" : host};
        if (host.empty() && file.file->is_program() && !file.file->interpreter.empty()) host = request.path;
        for (Finding& finding : investigate::LoadSituation(request, std::nullopt).diagnose(bare).findings) {
            // These are about this machine, which is not where the folder is to run.
            const bool is_local = finding.code == Code::gpu_arch_mismatch ||
                                  finding.code == Code::cuda_driver_mismatch ||
                                  finding.code == Code::interpreter_not_found || finding.code == Code::isa_level ||
                                  (!finding.subjects.empty() && std::ranges::all_of(finding.subjects, is_left_out));
            if (!is_local && finding.severity != Severity::note &&
                !std::ranges::contains(options.ignored, finding.code) &&
                !std::ranges::contains(findings, finding.summary, &Finding::summary))
                findings.push_back(std::move(finding));
        }
    }
    return findings;
}

void add_floor(const BundleContents& contents, const std::string& folder, Report& report) {
    std::vector<compat::Part> parts;
    for (const BundledFile& file : contents.files) parts.push_back({util::join_path(folder, file.name), file.file});
    const compat::Floor floor = compat::floor_of(parts);
    CompatibilityRecord record{folder, floor.glibc()};
    for (const compat::Target& target : compat::known_targets())
        (compat::unmet_needs(floor, target).empty() ? record.runs_on : record.fails_on).push_back(target.name);
    report.compatibility.push_back(std::move(record));
    report.tables.push_back(
        {.name = "bundle_floor",
         .title = "what it needs of a system; `linkcheck compat` lists the distributions that have it",
         .columns = {"folder", "needs"},
         .rows = {{folder, floor.describe()}}});
}

// With its finding ignored, a failure would look like success.
Answer no_bundle(Findings findings, const BundleOptions& options) {
    sort_by_severity(findings);
    if (std::ranges::contains(options.ignored, findings.front().code))
        return std::unexpected(Refusal{"no bundle was written: " + findings.front().summary});
    findings.front().evidence.emplace_back("no bundle was written");
    return Report{.findings = std::move(findings)};
}

}  // namespace

Answer bundle_programs(const checks::Context& user, std::span<const std::string> programs,
                       const BundleOptions& options) {
    const auto refuse = [&](std::string_view why) {
        return std::unexpected(Refusal{fmt::format("cannot bundle into `{}`: {}", options.directory, why)});
    };
    const checks::Context context = user.with({.environment = {{"LD_PRELOAD", std::nullopt}}});
    const std::string directory = context.machine.tidy(options.directory);
    if (const Done empty = host::is_absent_or_empty(directory); !empty) return refuse(empty.error());
    auto contents = gather_bundle(context, programs, options);
    if (!contents) return std::unexpected(contents.error());
    if (has_error(contents->findings)) return no_bundle(std::move(contents->findings), options);

    if (const Done made = host::make_directories(directory); !made) return refuse(made.error());
    const host::Draft draft(directory);
    std::vector<Done> outcomes(contents->files.size());
    std::atomic<std::size_t> begun = 0;
    util::parallel_for(outcomes.size(), [&](std::size_t at) {
        options.progress.show("copying files", ++begun, outcomes.size());
        outcomes[at] = write_bundled(context.machine, contents->files[at], draft.path());
    });
    for (const Done& outcome : outcomes)
        if (!outcome) return refuse(outcome.error());

    // The first context remembers that the folder was not there.
    const checks::Context fresh{host::Machine(context.machine.environment(), context.machine.sysroot())};
    Findings findings = replay_bundle(fresh, *contents, draft.path(), options);
    rename_in(findings, draft.path(), options.directory);
    if (has_error(findings)) return no_bundle(std::move(findings), options);
    // The programs go last, so that none is there without its libraries.
    for (const std::string_view part : {"lib", "bin"})
        if (const std::string from = util::join_path(draft.path(), part); fresh.machine.exists(from))
            if (const Done moved = host::rename_path(from, util::join_path(directory, part)); !moved)
                return refuse(moved.error());

    Report report{.findings = std::move(findings), .checked = {counting(contents->files.size(), "file")}};
    std::move(contents->shipment).move_into(report, options.directory);
    add_floor(*contents, options.directory, report);
    return report;
}

}  // namespace linkcheck::commands
