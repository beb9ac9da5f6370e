#include "commands/repair/new_wheel.hpp"

#include "elf/write/edited_copy.hpp"
#include "model/environment/list_updates.hpp"
#include "model/wheel/retagging.hpp"
#include "util/parallel.hpp"
#include "util/path.hpp"
#include "util/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>

namespace linkcheck::commands {
namespace {

using host::Done;

Done first_failure(std::span<const Done> outcomes) {
    const auto failed = std::ranges::find(outcomes, false, &Done::has_value);
    return failed == outcomes.end() ? Done{} : *failed;
}

// Installers put their own interpreter in place of `#!python`.
std::string launcher_for(std::string_view member_name) {
    return fmt::format(R"(#!python
import os
import sys

for folder in sys.path:
    program = os.path.join(folder, "{0}")
    if os.path.isfile(program):
        os.execv(program, sys.argv)
sys.exit("{0} is not installed")
)",
                       util::replace_all(util::replace_all(member_name, "\\", "\\\\"), "\"", "\\\""));
}

}  // namespace

NewWheel::NewWheel(std::string_view old_zip, checks::AssessedWheel& assessed, std::string folder,
                   const Progress& progress)
    : old_zip_(old_zip), archive_(wheel::ZipArchive::open(old_zip, [] {}).value()), assessed_(assessed),
      folder_(std::move(folder)), progress_(progress) {}

Done NewWheel::unpack(const std::string& name, const wheel::ZipArchive::Sink& sink) const {
    const auto& entries = archive_->entries();
    const auto entry = std::ranges::find(entries, name, &wheel::ZipArchive::Entry::name);
    if (entry == entries.end()) return std::unexpected(fmt::format("it has no `{}`", name));
    return archive_->unpack(static_cast<std::size_t>(entry - entries.begin()), sink);
}

Done NewWheel::unpack_binaries() const {
    const auto& binaries = assessed_.assessment.binaries;
    std::vector<Done> outcomes(binaries.size());
    std::atomic<std::size_t> begun = 0;
    util::parallel_for(binaries.size(), [&](std::size_t at) {
        progress_.show("unpacking binaries", ++begun, binaries.size());
        const std::string path = folder_ + wheel::installed_path(assessed_.wheel, binaries[at]->name);
        const auto fill = [&](const host::NewFile& file) {
            Done written;
            std::uint64_t offset = 0;
            const Done read = unpack(binaries[at]->name, [&](std::string_view piece) {
                written = file.write(piece, std::exchange(offset, offset + piece.size()));
                return written.has_value();
            });
            return first_failure(std::array{read, written}).and_then([&] { return file.commit(); });
        };
        outcomes[at] = host::make_directories(std::string(util::directory_name(path)))
                           .and_then([&] { return host::NewFile::beside(path); })
                           .and_then(fill);
    });
    return first_failure(outcomes);
}

void NewWheel::put(wheel::Member member, std::string_view content, const std::string& old_name) {
    changed_[member.name] = {member.name, old_name, content};
    std::vector<wheel::Member>& members = assessed_.wheel.members;
    if (const auto old = std::ranges::find(members, member.name, &wheel::Member::name); old != members.end())
        *old = std::move(member);
    else
        members.push_back(std::move(member));
}

void NewWheel::put_text(const std::string& name, std::string text) {
    const auto content = std::make_shared<const std::string>(std::move(text));
    contents_.push_back(content);
    put(wheel::member_of(name, *content), *content, name);
}

Done NewWheel::add(std::span<const Graft> grafts) {
    std::vector<Done> outcomes(grafts.size());
    std::vector<std::shared_ptr<const host::MappedFile>> contents(grafts.size());
    std::vector<wheel::Member> members(grafts.size());
    std::atomic<std::size_t> begun = 0;
    util::parallel_for(grafts.size(), [&](std::size_t at) {
        progress_.show("rewriting binaries", ++begun, grafts.size());
        const Graft& graft = grafts[at];
        const auto write = [&](const host::NewFile& file) {
            return elf::write_edited(*graft.file, graft.edit, file).and_then([&](bool /*is_changed*/) {
                return host::MappedFile::open(file.path()).transform_error(host::describe);
            });
        };
        if (const auto content = host::NewFile::beside(folder_ + "/graft").and_then(write)) {
            contents[at] = *content;
            members[at] = wheel::member_of(graft.name, contents[at]->bytes());
        } else {
            outcomes[at] = std::unexpected(fmt::format("`{}`: {}", graft.name, content.error()));
        }
    });
    if (Done failure = first_failure(outcomes); !failure) return failure;
    for (std::size_t at = 0; at < grafts.size(); ++at) {
        const Graft& graft = grafts[at];
        contents_.push_back(contents[at]);
        put(std::move(members[at]), contents[at]->bytes(), graft.old_name == graft.name ? graft.name : "");
        if (!graft.old_name.empty() && graft.old_name != graft.name) put_text(graft.old_name, launcher_for(graft.name));
    }
    assessed_.assessment = wheel::assess(assessed_.wheel);
    return {};
}

Done NewWheel::pack(std::span<const std::string> platforms, const wheel::Packing& packing, const std::string& path) {
    const std::string info = assessed_.wheel.info_directory + '/', record_name = info + "RECORD";
    std::string tags;
    if (Done read = unpack(info + "WHEEL", [&](std::string_view piece) { return !tags.append(piece).empty(); }); !read)
        return read;
    put_text(info + "WHEEL", wheel::retagged(tags, *assessed_.wheel.name, platforms));

    // The metadata goes last, and a signature of the old RECORD no longer holds.
    std::vector<const wheel::Member*> members;
    for (const wheel::Member& member : assessed_.wheel.members)
        if (member.name != record_name && member.name != record_name + ".jws" && member.name != record_name + ".p7s")
            members.push_back(&member);
    std::ranges::stable_partition(members,
                                  [&](const wheel::Member* member) { return !member->name.starts_with(info); });
    std::vector<wheel::OutgoingMember> outgoing;
    std::string record;
    for (const wheel::Member* member : members) {
        const auto change = changed_.find(member->name);
        outgoing.push_back(change != changed_.end() ? change->second
                                                    : wheel::OutgoingMember{member->name, member->name});
        record += environment::record_row({member->name, member->size, member->sha256}) + '\n';
    }
    record += environment::record_row({record_name}) + '\n';
    outgoing.push_back({record_name, record_name, record});
    return wheel::write_zip(old_zip_, outgoing, packing, path);
}

}  // namespace linkcheck::commands
