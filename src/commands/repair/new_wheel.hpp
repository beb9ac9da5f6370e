#pragma once

#include "commands/repair/grafts.hpp"
#include "commands/report.hpp"
#include "model/wheel/zip_writer.hpp"

namespace linkcheck::commands {

// A wheel in the making. Its files lie in a folder that the caller removes.
class NewWheel {
public:
    // `assessed` was read from `old_zip`, and is kept up to date with each change.
    NewWheel(std::string_view old_zip, checks::AssessedWheel& assessed, std::string folder, const Progress& progress);

    // Puts each binary at its wheel::installed_path under the folder.
    host::Done unpack_binaries() const;

    host::Done add(std::span<const Graft> grafts);

    // Writes the tags and RECORD, and then the zip file.
    host::Done pack(std::span<const std::string> platforms, const wheel::Packing& packing, const std::string& path);

private:
    host::Done unpack(const std::string& name, const wheel::ZipArchive::Sink& sink) const;
    void put(wheel::Member member, std::string_view content, const std::string& old_name);
    void put_text(const std::string& name, std::string text);

    std::string_view old_zip_;
    std::unique_ptr<wheel::ZipArchive> archive_;
    checks::AssessedWheel& assessed_;
    std::string folder_;
    const Progress& progress_;
    std::map<std::string, wheel::OutgoingMember> changed_;
    std::vector<std::shared_ptr<const void>> contents_;
};

}  // namespace linkcheck::commands
