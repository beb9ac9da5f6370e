#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace linkcheck::util {

// A view of untrusted bytes. No read leaves it: a number out of range is zero, and a slice is cut at the end.
// The reads are in every inner loop, and GCC stops inlining in a large unit.
class Bytes {
public:
    Bytes() = default;
    explicit Bytes(std::string_view data, bool big_endian = false)
        : data_(data), swapped_(big_endian != (std::endian::native == std::endian::big)) {}

    std::string_view view() const { return data_; }
    std::uint64_t size() const { return data_.size(); }
    bool empty() const { return data_.empty(); }
    [[gnu::always_inline]] bool holds(std::uint64_t offset, std::uint64_t length) const {
        return offset <= size() && length <= size() - offset;
    }

    [[gnu::always_inline]] Bytes slice(std::uint64_t offset, std::uint64_t length = UINT64_MAX) const {
        Bytes part = *this;
        part.data_ = offset <= size() ? std::string_view(data_.data() + offset, std::min(length, size() - offset))
                                      : std::string_view{};
        return part;
    }

    template <std::unsigned_integral Number>
    [[gnu::always_inline]] Number read(std::uint64_t offset) const {
        Number number = 0;
        if (holds(offset, sizeof number)) std::memcpy(&number, data_.data() + offset, sizeof number);
        return swapped_ ? std::byteswap(number) : number;
    }
    [[gnu::always_inline]] std::uint8_t u8(std::uint64_t offset) const { return read<std::uint8_t>(offset); }
    [[gnu::always_inline]] std::uint16_t u16(std::uint64_t offset) const { return read<std::uint16_t>(offset); }
    [[gnu::always_inline]] std::uint32_t u32(std::uint64_t offset) const { return read<std::uint32_t>(offset); }
    [[gnu::always_inline]] std::uint64_t u64(std::uint64_t offset) const { return read<std::uint64_t>(offset); }
    [[gnu::always_inline]] std::uint64_t word(std::uint64_t offset, bool is_64_bit) const {
        return is_64_bit ? u64(offset) : u32(offset);
    }

    // The text from `offset` up to the next NUL, or to the end.
    std::string_view c_string(std::uint64_t offset) const {
        const std::string_view rest = slice(offset).data_;
        return rest.substr(0, rest.find('\0'));
    }

private:
    std::string_view data_;
    bool swapped_ = false;
};

}  // namespace linkcheck::util
