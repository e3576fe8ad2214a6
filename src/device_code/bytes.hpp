// Little-endian fields at offsets that a file claims. Whatever lies outside the bytes throws Damaged.
#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

#include "device_code/kernel.hpp"

namespace regress::device_code {

inline std::string_view part_of(std::string_view bytes, std::uint64_t offset, std::uint64_t size) {
    if (offset > bytes.size() || size > bytes.size() - offset) throw Damaged("its GPU code is cut short");
    return bytes.substr(offset, size);
}

template <typename Number>
Number number_at(std::string_view bytes, std::uint64_t offset) {
    Number number{};
    const std::string_view field = part_of(bytes, offset, sizeof number);
    std::memcpy(&number, field.data(), field.size());
    return number;
}

}  // namespace regress::device_code
