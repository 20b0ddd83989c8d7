#pragma once

#include <boost/crc.hpp>

#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

namespace backlash {

/// The bytes as one record of a TensorBoard event file.
inline std::string event_record(std::string_view bytes) {
    const auto raw = [](auto number) {
        const auto characters = std::bit_cast<std::array<char, sizeof number>>(number);
        return std::string(characters.begin(), characters.end());
    };
    const auto checked = [&](std::string_view part) {
        boost::crc_optimal<32, 0x1EDC6F41, 0xFFFFFFFF, 0xFFFFFFFF, true, true> sum;
        sum.process_bytes(part.data(), part.size());
        return std::string(part) +
               raw(std::rotr(static_cast<std::uint32_t>(sum.checksum()), 15) + 0xA282EAD8);
    };
    return checked(raw(std::uint64_t{bytes.size()})) + checked(bytes);
}

}  // namespace backlash
