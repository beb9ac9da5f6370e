#include "commands/audit/wheels.hpp"

#include "checks/wheels/wheel_checks.hpp"
#include "util/path.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace linkcheck::commands {
namespace {

using checks::AssessedWheel;

std::expected<AssessedWheel, Finding> read(const checks::Context& context, const std::string& path,
                                           const Options& options) {
    const auto mapping = context.machine.map(path);
    if (!mapping) {
        return std::unexpected(
            Finding{.code = Code::unreadable_file,
                    .summary = fmt::format("`{}` cannot be read: {}", path, host::describe(mapping.error()))});
    }
    auto wheel = wheel::read_wheel({.path = path,
                                    .bytes = (*mapping)->bytes(),
                                    .forget = [file = *mapping] { file->release_pages(); },
                                    .progress = options.progress.of_bytes("unpacking")});
    if (!wheel) return std::unexpected(checks::unreadable_wheel(path, wheel.error()));
    AssessedWheel assessed{.wheel = std::move(*wheel)};
    assessed.assessment = wheel::assess(assessed.wheel);
    return assessed;
}

WheelRecord record_of(const AssessedWheel& assessed) {
    WheelRecord record{.path = assessed.wheel.path, .earned = assessed.assessment.earned};
    if (!assessed.wheel.name) return record;
    for (const wheel::PlatformTag& tag : assessed.wheel.name->platforms) record.claimed.push_back(tag.text);
    return record;
}

std::vector<ObjectRecord> objects_of(const AssessedWheel& assessed) {
    const auto path_of = [&](const wheel::Member* member) { return assessed.wheel.path + "/" + member->name; };
    std::map<const wheel::Member*, ObjectRecord> records;
    for (const wheel::Member* member : assessed.assessment.binaries) records[member].path = path_of(member);
    for (const wheel::Link& link : assessed.assessment.links) {
        ObjectRecord::Dependency dependency{.name = link.library};
        if (link.to) dependency = {link.library, path_of(link.to), link.from->binary->runpath ? "RUNPATH" : "RPATH"};
        records[link.from].dependencies.push_back(std::move(dependency));
    }
    std::vector<ObjectRecord> objects;
    for (auto& [member, record] : records) objects.push_back(std::move(record));
    return objects;
}

// This machine's runtimes stand in for any other's. They only ever silence a warning.
class CommonSymbols {
public:
    explicit CommonSymbols(const checks::Context& context) : context_(context) {}

    bool has(std::string_view symbol) {
        if (!process_) process_ = load_runtimes();
        const auto defines = [&](const load::Object& object) { return object.file->symbols.defines(symbol); };
        return !process_->find_loaded("libm.so.6") || std::ranges::any_of(process_->objects, defines);
    }

private:
    load::Process load_runtimes() const {
        load::Request request{.path = context_.machine.rooted("/bin/sh"), .bind_symbols = false};
        if (!context_.file(request.path)) return {};
        for (const std::string_view name : wheel::system_runtimes) request.after.push_back({std::string(name)});
        return load::simulate(context_.machine, *context_.reader, request);
    }

    const checks::Context& context_;
    std::optional<load::Process> process_;
};

}  // namespace

Report audit_wheels(const checks::Context& context, std::span<const std::string> paths, const Options& options) {
    Report report;
    std::vector<AssessedWheel> wheels;
    for (const std::string& path : paths) {
        auto assessed = read(context, path, options);
        if (assessed) {
            wheels.push_back(std::move(*assessed));
        } else {
            assessed.error().file = path;
            report.findings.push_back(std::move(assessed.error()));
        }
    }
    CommonSymbols common(context);
    const auto is_common = [&](std::string_view symbol) { return common.has(symbol); };
    for (const AssessedWheel& assessed : wheels) {
        const std::string& path = assessed.wheel.path;
        for (Finding& finding : checks::check_wheel(assessed, wheels, is_common)) {
            finding.file = finding.file.empty() ? path : path + "/" + finding.file;
            if (!std::ranges::contains(finding.symptoms, util::base_name(path)))
                finding.evidence.insert(finding.evidence.begin(), fmt::format("in `{}`", util::base_name(path)));
            report.findings.push_back(std::move(finding));
        }
        report.wheels.push_back(record_of(assessed));
        std::ranges::move(objects_of(assessed), std::back_inserter(report.objects));
    }
    report.checked = {counting(paths.size(), "wheel")};
    return report;
}

}  // namespace linkcheck::commands
