#include "model/wheel/zip_writer.hpp"

#include "util/parallel.hpp"
#include "util/text.hpp"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <sys/stat.h>
#include <zip.h>

#include <algorithm>
#include <deque>
#include <memory>

namespace linkcheck::wheel {
namespace {

// Pieces are deflated apart, so the result does not depend on the number of threads.
constexpr std::size_t deflated_piece = 1U << 20U;
constexpr std::size_t pieces_at_once = 16;

// Empty if ISA-L fails.
std::string deflate_piece(std::string_view piece, bool is_last) {
    const auto stream = std::make_unique<isal_zstream>();
    std::vector<std::uint8_t> tables(ISAL_DEF_LVL3_DEFAULT);
    std::string packed(piece.size() + (piece.size() / 8) + ISAL_DEF_MAX_HDR_SIZE, '\0');
    isal_deflate_stateless_init(stream.get());
    stream->level = ISAL_DEF_MAX_LEVEL;
    stream->level_buf = tables.data();
    stream->level_buf_size = static_cast<std::uint32_t>(tables.size());
    stream->flush = is_last ? NO_FLUSH : FULL_FLUSH;
    stream->end_of_stream = is_last ? 1 : 0;
    stream->next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(piece.data()));
    stream->avail_in = static_cast<std::uint32_t>(piece.size());
    stream->next_out = reinterpret_cast<std::uint8_t*>(packed.data());
    stream->avail_out = static_cast<std::uint32_t>(packed.size());
    const bool is_packed = isal_deflate_stateless(stream.get()) == COMP_OK;
    packed.resize(is_packed ? stream->total_out : 0);
    return packed;
}

// Hands libzip a member that is already deflated.
class DeflatedSource {
public:
    explicit DeflatedSource(std::string_view content)
        : content_(content),
          crc_(crc32_gzip_refl(0, reinterpret_cast<const unsigned char*>(content.data()), content.size())) {}

    static zip_int64_t answer(void* source, void* data, zip_uint64_t size, zip_source_cmd_t command) {
        auto& self = *static_cast<DeflatedSource*>(source);
        switch (command) {
        case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_READABLE;
        case ZIP_SOURCE_READ: return self.read(static_cast<char*>(data), size);
        case ZIP_SOURCE_STAT: return self.describe(*static_cast<zip_stat_t*>(data));
        case ZIP_SOURCE_ERROR:
            std::ranges::copy(std::array{ZIP_ER_COMPRESSED_DATA, 0}, static_cast<int*>(data));
            return 2 * sizeof(int);
        case ZIP_SOURCE_CLOSE: self.packed_ = std::string(); return 0;
        default: return 0;
        }
    }

private:
    zip_int64_t describe(zip_stat_t& status) const {
        status.valid = ZIP_STAT_SIZE | ZIP_STAT_CRC | ZIP_STAT_COMP_METHOD;
        status.size = content_.size();
        status.crc = crc_;
        status.comp_method = ZIP_CM_DEFLATE;
        return sizeof status;
    }

    zip_int64_t read(char* to, std::size_t room) {
        if (handed_ == packed_.size() && taken_ < content_.size()) {
            const std::string_view batch = content_.substr(taken_, pieces_at_once * deflated_piece);
            taken_ += batch.size();
            std::vector<std::string> pieces((batch.size() + deflated_piece - 1) / deflated_piece);
            util::parallel_for(pieces.size(), [&](std::size_t at) {
                pieces[at] = deflate_piece(batch.substr(at * deflated_piece, deflated_piece),
                                           taken_ == content_.size() && at + 1 == pieces.size());
            });
            if (std::ranges::any_of(pieces, &std::string::empty)) return -1;
            packed_ = util::join(pieces, "");
            handed_ = 0;
        }
        const std::size_t count = packed_.copy(to, room, handed_);
        handed_ += count;
        return static_cast<zip_int64_t>(count);
    }

    std::string_view content_;
    std::uint32_t crc_;
    std::size_t taken_ = 0;
    std::string packed_;
    std::size_t handed_ = 0;
};

using OpenZip = std::unique_ptr<zip_t, void (*)(zip_t*)>;

OpenZip open_in_memory(std::string_view bytes) {
    zip_source_t* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
    OpenZip archive(zip_open_from_source(source, ZIP_RDONLY, nullptr), zip_discard);
    if (!archive) zip_source_free(source);
    return archive;
}

// A zip file's times have no zone, and start in 1980.
bool set_time(zip_t* archive, zip_uint64_t index, std::time_t time) {
    constexpr std::time_t first = 315'532'800, last = 4'354'819'199;
    time = std::clamp(time, first, last);
    std::tm at{};
    gmtime_r(&time, &at);
    const auto clock = static_cast<zip_uint16_t>((at.tm_hour << 11) | (at.tm_min << 5) | (at.tm_sec / 2));
    const auto date = static_cast<zip_uint16_t>(((at.tm_year - 80) << 9) | ((at.tm_mon + 1) << 5) | at.tm_mday);
    return zip_file_set_dostime(archive, index, clock, date, 0) == 0;
}

class ZipWriter {
public:
    ZipWriter(zip_t* old, zip_t* fresh, const Packing& packing) : old_(old), fresh_(fresh), packing_(packing) {
        constexpr double step = 0.001;
        zip_register_progress_callback_with_state(fresh, step, tell_progress, nullptr, this);
    }

    bool add(const OutgoingMember& member) {
        const zip_int64_t found =
            member.old_name.empty() ? -1 : zip_name_locate(old_, member.old_name.c_str(), ZIP_FL_ENC_RAW);
        const auto old_index = static_cast<zip_uint64_t>(found < 0 ? zip_get_num_entries(old_, 0) - 1 : found);
        zip_stat_t old{};
        zip_uint8_t system = ZIP_OPSYS_UNIX;
        zip_uint32_t attributes = (S_IFREG | (member.old_name.empty() ? 0755U : 0644U)) << 16U;
        if (zip_stat_index(old_, old_index, 0, &old) != 0 || (found < 0 && !member.content)) return false;
        if (found >= 0) zip_file_get_external_attributes(old_, old_index, 0, &system, &attributes);

        total_size_ += member.content ? member.content->size() : old.size;
        zip_source_t* source = source_of(member, old_index);
        const zip_int64_t added = zip_file_add(fresh_, member.name.c_str(), source, ZIP_FL_ENC_GUESS);
        if (added < 0) {
            zip_source_free(source);
            return false;
        }
        const auto index = static_cast<zip_uint64_t>(added);
        if (member.content ? packing_.level == 0 : old.comp_method == ZIP_CM_STORE)
            zip_set_file_compression(fresh_, index, ZIP_CM_STORE, 0);
        else if (member.content && packing_.level)
            zip_set_file_compression(fresh_, index, ZIP_CM_DEFLATE, static_cast<zip_uint32_t>(*packing_.level));
        return zip_file_set_external_attributes(fresh_, index, 0, system, attributes) == 0 &&
               (packing_.time ? set_time(fresh_, index, *packing_.time)
                              : zip_file_set_mtime(fresh_, index, old.mtime, 0) == 0);
    }

private:
    // libzip gives each member an equal share, so the bytes done are an estimate.
    static void tell_progress(zip_t* /*archive*/, double share, void* writer) {
        const auto& self = *static_cast<const ZipWriter*>(writer);
        self.packing_.progress(static_cast<std::uint64_t>(share * static_cast<double>(self.total_size_)),
                               self.total_size_);
    }

    zip_source_t* source_of(const OutgoingMember& member, zip_uint64_t old_index) {
        if (!member.content) return zip_source_zip_file(fresh_, old_, old_index, ZIP_FL_COMPRESSED, 0, -1, nullptr);
        if (packing_.level || member.content->empty())
            return zip_source_buffer_create(member.content->data(), member.content->size(), 0, nullptr);
        return zip_source_function(fresh_, DeflatedSource::answer, &sources_.emplace_back(*member.content));
    }

    zip_t* old_;
    zip_t* fresh_;
    const Packing& packing_;
    std::deque<DeflatedSource> sources_;
    std::uint64_t total_size_ = 0;
};

}  // namespace

host::Done write_zip(std::string_view old_zip, std::span<const OutgoingMember> members, const Packing& packing,
                     const std::string& path) {
    const OpenZip old = open_in_memory(old_zip);
    zip_t* fresh = old ? zip_open(path.c_str(), ZIP_CREATE | ZIP_EXCL, nullptr) : nullptr;
    if (fresh == nullptr) return std::unexpected("the zip file cannot be opened");
    ZipWriter writer(old.get(), fresh, packing);
    if (std::ranges::all_of(members, [&](const OutgoingMember& member) { return writer.add(member); }) &&
        zip_close(fresh) == 0)
        return {};
    std::string problem = util::lower(zip_strerror(fresh));
    zip_discard(fresh);
    return std::unexpected(std::move(problem));
}

}  // namespace linkcheck::wheel
