#include "commands/repair/repair.hpp"

#include "commands/audit/wheels.hpp"
#include "commands/repair/new_wheel.hpp"
#include "model/wheel/retagging.hpp"
#include "util/path.hpp"
#include "util/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace linkcheck::commands {
namespace {

using checks::AssessedWheel;

struct Settings {
    std::optional<wheel::PlatformTag> platform;
    wheel::Packing packing;
    host::Overlay variables;
};

// auditwheel's variables count too, as the manylinux images set them.
std::expected<Settings, Refusal> settings_for(const host::Machine& machine, const RepairOptions& options) {
    Settings settings{.packing = {.level = options.compression, .progress = options.progress.of_bytes("packing")},
                      .variables = {.environment = {{"LD_PRELOAD", std::nullopt}}}};
    const std::string platform =
        options.platform.empty() ? machine.variable("AUDITWHEEL_PLAT").value_or("") : options.platform;
    if (!platform.empty() && platform != "auto") {
        settings.platform = wheel::linux_platform_named(platform);
        if (!settings.platform)
            return std::unexpected(Refusal{
                fmt::format("`{}` is no platform; --plat takes a tag such as manylinux_2_28_x86_64", platform)});
    }
    if (const std::string epoch = machine.variable("SOURCE_DATE_EPOCH").value_or(""); !epoch.empty()) {
        const auto seconds = util::parse_number(epoch);
        if (!seconds)
            return std::unexpected(Refusal{fmt::format("SOURCE_DATE_EPOCH is `{}`, not a number of seconds", epoch)});
        settings.packing.time = static_cast<std::time_t>(std::min<std::uint64_t>(*seconds, INT64_MAX));
    }
    if (const std::string first = machine.variable("AUDITWHEEL_LD_LIBRARY_PATH").value_or(""); !first.empty()) {
        const std::string rest = machine.variable("LD_LIBRARY_PATH").value_or("");
        settings.variables.environment["LD_LIBRARY_PATH"] = rest.empty() ? first : first + ':' + rest;
    }
    return settings;
}

class Repair {
public:
    Repair(const checks::Context& context, const std::string& path, const RepairOptions& options,
           const Settings& settings)
        : context_(context.with(settings.variables)), path_(path), options_(options), settings_(settings),
          directory_(util::normal_path(context.machine.absolute(options.directory))) {}

    Answer run(std::string_view bytes) {
        auto read =
            wheel::read_wheel({.path = path_, .bytes = bytes, .progress = options_.progress.of_bytes("reading")});
        if (!read) return failure({checks::unreadable_wheel(path_, read.error())});
        AssessedWheel assessed{.wheel = std::move(*read)};
        assessed.assessment = wheel::assess(assessed.wheel);
        Findings damage = checks::check_wheel_layout(assessed.wheel);
        append(damage, checks::check_wheel_members(assessed));
        if (has_error(damage)) return failure(std::move(damage));
        if (const auto mismatch = why_unfit(assessed.assessment)) return refusal(*mismatch);

        if (const host::Done made = host::make_directories(directory_); !made) return cannot_write(made.error());
        const host::Draft draft(directory_);
        NewWheel wheel(bytes, assessed, draft.path(), options_.progress);
        if (const host::Done unpacked = wheel.unpack_binaries(); !unpacked) return cannot_write(unpacked.error());
        Grafts grafts = plan_grafts(context_, {assessed, draft.path(), settings_.platform, options_.excluded});
        rename_in(grafts.findings, draft.path() + wheel::installed_path(assessed.wheel, ""), path_);
        rename_in(grafts.findings, draft.path(), path_);
        if (has_error(grafts.findings)) return failure(std::move(grafts.findings));
        if (const host::Done added = wheel.add(grafts.changes); !added) return refusal(added.error());
        if (auto excess = check_platform(assessed)) return failure({std::move(*excess)});

        const auto platforms = wheel::platforms_for(assessed.assessment, settings_.platform, options_.only_platform);
        const std::string name = wheel::file_name_with(*assessed.wheel.name, platforms);
        const std::string packed = util::join_path(draft.path(), name);
        if (const host::Done written = wheel.pack(platforms, settings_.packing, packed); !written)
            return refusal(written.error());
        return deliver(packed, assessed.assessment.earned_by_own_code, std::move(grafts));
    }

private:
    std::unexpected<Refusal> refusal(std::string_view why) const {
        return std::unexpected(Refusal{fmt::format("cannot repair `{}`: {}", path_, why)});
    }

    std::unexpected<Refusal> cannot_write(std::string_view why) const {
        return std::unexpected(Refusal{fmt::format("cannot write to `{}`: {}", options_.directory, why)});
    }

    // With its finding ignored, a failure would look like success.
    Answer failure(Findings findings) const {
        sort_by_severity(findings);
        if (std::ranges::contains(options_.ignored, findings.front().code)) return refusal(findings.front().summary);
        for (Finding& finding : findings)
            if (finding.file.empty()) finding.file = path_;
        findings.front().evidence.push_back(fmt::format("`{}` was not repaired", util::base_name(path_)));
        return Report{.findings = std::move(findings), .checked = {counting(1, "wheel")}};
    }

    std::optional<std::string> why_unfit(const wheel::Assessment& assessment) const {
        if (assessment.architecture == nullptr)
            return assessment.earned == "any" ? "it holds no binary, so it needs no repair and its tag is `any`"
                                              : "no manylinux or musllinux policy covers its platform";
        const auto& wanted = settings_.platform;
        const auto is_other_libc = [&](const wheel::Member* member) {
            return member->binary->libc != elf::Libc::unknown && wanted->libc != elf::Libc::unknown &&
                   member->binary->libc != wanted->libc;
        };
        if (!wanted || (wanted->architecture == assessment.architecture &&
                        std::ranges::none_of(assessment.binaries, is_other_libc)))
            return std::nullopt;
        return fmt::format("it is built for {} on {}, and cannot be tagged `{}`", elf::describe(assessment.libc),
                           assessment.architecture->name, wanted->text);
    }

    // Without a wish, the newest policy is the one to meet.
    std::optional<Finding> check_platform(AssessedWheel& assessed) const {
        const wheel::Assessment& assessment = assessed.assessment;
        if (!settings_.platform && !assessment.earned_by_own_code.starts_with("linux_")) return std::nullopt;
        const int newest = assessment.libc == elf::Libc::musl ? 2 : assessment.architecture->newest_policy;
        const wheel::PlatformTag tag = settings_.platform.value_or(
            *wheel::linux_platform_named(wheel::tag_name(assessment.libc, newest, *assessment.architecture)));
        assessed.wheel.name->platforms = {tag};
        auto finding = checks::check_wheel_tag(assessed);
        if (!finding) return std::nullopt;
        finding->summary = fmt::format("the wheel cannot be tagged `{}`: `{}` needs more", tag.text, finding->file);
        finding->file = path_ + '/' + finding->file;
        std::erase_if(finding->fixes, [](const Fix& fix) { return !fix.shell().empty(); });
        finding->fixes.push_back(fix::advice(fmt::format("repair it with `--plat {}`", assessment.earned_by_own_code)));
        return finding;
    }

    // The audit unpacks the new file and replays its loads on a machine that has nothing else.
    Answer deliver(const std::string& packed, const std::string& earned, Grafts grafts) const {
        const std::string name(util::base_name(packed));
        const std::string shown = util::join_path(options_.directory, name);
        Report audit = audit_wheels(context_, {&packed, 1}, {.progress = options_.progress});
        std::erase_if(audit.findings, [&](const Finding& finding) {
            const auto is_left_out = [&](const std::string& library) {
                return std::ranges::contains(grafts.left_out, library);
            };
            return std::ranges::contains(options_.ignored, finding.code) ||
                   (finding.code == Code::wheel_external_library && std::ranges::all_of(finding.subjects, is_left_out));
        });
        rename_in(audit.findings, packed, shown);
        append(audit.findings, std::move(grafts.findings));
        if (has_error(audit.findings)) return failure(std::move(audit.findings));
        if (context_.machine.same_file(path_, shown))
            return refusal("the result would take its place; name another folder with -w");
        const std::string destination = util::join_path(directory_, name);
        if (const host::Done moved =
                host::flush_file(packed).and_then([&] { return host::rename_path(packed, destination); });
            !moved)
            return cannot_write(moved.error());

        Report report{.wheels = std::move(audit.wheels),
                      .findings = std::move(audit.findings),
                      .checked = std::move(audit.checked)};
        // What is left out on purpose does not count against the tag.
        for (WheelRecord& record : report.wheels) record = {shown, record.claimed, earned};
        std::move(grafts.shipment).move_into(report, name);
        return report;
    }

    const checks::Context context_;
    const std::string& path_;
    const RepairOptions& options_;
    const Settings& settings_;
    const std::string directory_;
};

}  // namespace

Answer repair_wheel(const checks::Context& context, const std::string& path, const RepairOptions& options) {
    const auto settings = settings_for(context.machine, options);
    if (!settings) return std::unexpected(settings.error());
    const auto mapping = context.machine.map(path);
    if (!mapping)
        return std::unexpected(Refusal{fmt::format("cannot open `{}`: {}", path, host::describe(mapping.error()))});
    return Repair(context, path, options, *settings).run((*mapping)->bytes());
}

}  // namespace linkcheck::commands
