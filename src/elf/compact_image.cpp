#include "elf/compact_image.hpp"

#include <elf.h>

#include <bit>
#include <cstring>
#include <string>

namespace linkcheck::elf {
namespace {

constexpr std::size_t most_version_records = 32768;  // a version index has 15 bits

// Addresses equal offsets: the image is one segment, mapped at 0.
class ImageWriter {
public:
    ImageWriter(const Headers& headers, const DynamicTags& tags)
        : headers_(headers), is_64_bit_(headers.target.is_64_bit), source_strings_(tags.table(headers, DT_STRTAB)),
          header_size_(is_64_bit_ ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr)),
          segment_size_(is_64_bit_ ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr)) {
        append(headers.bytes, header_size_);
        image_.resize(header_size_ + (2 * segment_size_));
    }

    void copy_entry(const DynamicTags::Entry& entry) {
        switch (entry.tag) {
        case DT_SONAME:
        case DT_RPATH:
        case DT_RUNPATH: entries_.push_back({entry.tag, copy_string(entry.value)}); break;
        case DT_FLAGS:
        case DT_FLAGS_1: entries_.push_back(entry); break;
        case DT_VERNEED: copy_version_needs(headers_.at_address(entry.value)); break;
        case DT_VERDEF: copy_version_definitions(headers_.at_address(entry.value)); break;
        default: break;
        }
    }

    std::vector<std::uint8_t> finish() && {
        entries_.push_back({DT_STRTAB, image_.size()});
        entries_.push_back({DT_STRSZ, strings_.size()});
        entries_.push_back({DT_NULL, 0});
        image_.insert(image_.end(), strings_.begin(), strings_.end());

        const std::size_t word = is_64_bit_ ? 8 : 4;
        const std::size_t dynamic = (image_.size() + 7) / 8 * 8;
        image_.resize(dynamic + (2 * word * entries_.size()));
        for (std::size_t at = dynamic; const auto& [tag, value] : entries_) {
            put_word(at, tag);
            put_word(at + word, value);
            at += 2 * word;
        }
        put_segment(header_size_, PT_LOAD, 0);
        put_segment(header_size_ + segment_size_, PT_DYNAMIC, dynamic);

        put<std::uint16_t>(16, ET_DYN);
        put_word(24 + word, header_size_);
        put_word(24 + (2 * word), 0);
        put<std::uint16_t>(header_size_ - 8, 2);
        put<std::uint32_t>(header_size_ - 4, 0);  // no sections, and so no names for them
        return std::move(image_);
    }

private:
    template <typename Number>
    void put(std::size_t offset, std::uint64_t value) {
        auto number = static_cast<Number>(value);
        if (headers_.target.big_endian != (std::endian::native == std::endian::big)) number = std::byteswap(number);
        std::memcpy(&image_[offset], &number, sizeof number);
    }

    void put_word(std::size_t offset, std::uint64_t value) {
        if (is_64_bit_)
            put<std::uint64_t>(offset, value);
        else
            put<std::uint32_t>(offset, value);
    }

    void put_segment(std::size_t at, std::uint32_t type, std::size_t start) {
        const std::size_t word = is_64_bit_ ? 8 : 4;
        put<std::uint32_t>(at, type);
        for (std::size_t field = 1; field <= 5; ++field)  // the offset and two addresses, then two sizes
            put_word(at + (field * word), field <= 3 ? start : image_.size() - start);
    }

    std::size_t append(util::Bytes record, std::size_t size) {
        const std::string_view bytes = record.slice(0, size).view();
        image_.insert(image_.end(), bytes.begin(), bytes.end());
        return image_.size() - size;
    }

    std::uint64_t copy_string(std::uint64_t offset) {
        if (strings_.size() > most_name_bytes) return 0;
        const std::uint64_t copy = strings_.size();
        strings_.append(source_strings_.slice(offset, most_name_bytes).c_string(0)).push_back('\0');
        return copy;
    }

    // Calls `copy` on each record of a list whose links, at `link_offset`, count from the record. It copies the record
    // and returns where to; the links are rewritten to suit. Returns how many there were.
    template <typename Copy>
    std::size_t copy_list(util::Bytes record, std::size_t size, std::size_t link_offset, const Copy& copy) {
        std::size_t count = 0;
        for (std::size_t previous = 0; record.holds(0, size) && records_++ < most_version_records;) {
            const std::size_t at = copy(record);
            put<std::uint32_t>(at + link_offset, 0);
            if (count++ > 0) put<std::uint32_t>(previous + link_offset, at - previous);
            previous = at;
            if (record.u32(link_offset) == 0) break;
            record = record.slice(record.u32(link_offset));
        }
        return count;
    }

    void copy_version_needs(util::Bytes table) {
        const auto copy_version = [&](util::Bytes version) {
            const std::size_t at = append(version, sizeof(Elf64_Vernaux));
            put<std::uint32_t>(at + 8, copy_string(version.u32(8)));
            return at;
        };
        const std::size_t start = image_.size();
        const std::size_t count = copy_list(table, sizeof(Elf64_Verneed), 12, [&](util::Bytes file) {
            const std::size_t at = append(file, sizeof(Elf64_Verneed));
            put<std::uint16_t>(at + 2, copy_list(file.slice(file.u32(8)), sizeof(Elf64_Vernaux), 12, copy_version));
            put<std::uint32_t>(at + 4, copy_string(file.u32(4)));
            put<std::uint32_t>(at + 8, sizeof(Elf64_Verneed));
            return at;
        });
        if (count > 0) entries_.insert(entries_.end(), {{DT_VERNEED, start}, {DT_VERNEEDNUM, count}});
    }

    // Only a definition's own name is kept: the loader ignores the names of its parents.
    void copy_version_definitions(util::Bytes table) {
        const std::size_t start = image_.size();
        const std::size_t count = copy_list(table, sizeof(Elf64_Verdef), 16, [&](util::Bytes definition) {
            const std::size_t at = append(definition, sizeof(Elf64_Verdef));
            image_.resize(image_.size() + sizeof(Elf64_Verdaux));
            put<std::uint16_t>(at + 6, 1);
            put<std::uint32_t>(at + 12, sizeof(Elf64_Verdef));
            put<std::uint32_t>(at + sizeof(Elf64_Verdef), copy_string(definition.u32(definition.u32(12))));
            return at;
        });
        if (count > 0) entries_.insert(entries_.end(), {{DT_VERDEF, start}, {DT_VERDEFNUM, count}});
    }

    const Headers& headers_;
    bool is_64_bit_;
    util::Bytes source_strings_;
    std::size_t header_size_;
    std::size_t segment_size_;
    std::size_t records_ = 0;
    std::vector<std::uint8_t> image_;
    std::vector<DynamicTags::Entry> entries_;
    std::string strings_{'\0'};
};

}  // namespace

std::vector<std::uint8_t> make_compact_image(const Headers& headers, const DynamicTags& tags) {
    ImageWriter writer(headers, tags);
    // The loader heeds only the last entry of each.
    for (const std::uint64_t tag : {DT_SONAME, DT_RPATH, DT_RUNPATH, DT_FLAGS, DT_FLAGS_1, DT_VERNEED, DT_VERDEF})
        if (const auto value = tags.value(tag)) writer.copy_entry({tag, *value});
    return std::move(writer).finish();
}

}  // namespace linkcheck::elf
