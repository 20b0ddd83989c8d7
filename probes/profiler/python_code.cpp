#include "probes/profiler/python_code.hpp"

#include <utf8proc.h>

#include <cstring>

namespace backlash::probes {
namespace {

constexpr std::uint64_t type_of_object = 8;

struct ObjectReader {
    static constexpr std::uint64_t length_of_object = 16;
    static constexpr std::uint64_t after_hash = 32;

    pid_t process;
    const PythonLayout& layout;

    template <class Number>
    Number number(std::uint64_t address) const {
        Number value{};
        read_memory(process, address, std::as_writable_bytes(std::span(&value, 1)));
        return value;
    }

    /// What follows the head of a string or of bytes. The object may have been freed, and its length be
    /// anything.
    std::string items(std::uint64_t object, std::uint64_t offset, std::size_t width) const {
        constexpr std::uint64_t most_items = 1 << 20;
        std::string all(width * std::min(number<std::uint64_t>(object + length_of_object), most_items), 0);
        all.resize(read_memory(process, object + offset, std::as_writable_bytes(std::span(all))));
        return all;
    }

    std::string bytes(std::uint64_t object) const { return items(object, after_hash, 1); }

    std::string text(std::uint64_t object) const {
        const auto state = number<std::uint8_t>(object + after_hash);
        if ((state & 0x40) != 0) return items(object, layout.ascii_of_string, 1);
        const std::size_t width = std::clamp((state >> 2) & 7, 1, 4);
        const std::string characters = items(object, layout.characters_of_string, width);
        std::string utf8;
        for (std::size_t at = 0; at + width <= characters.size(); at += width) {
            utf8proc_int32_t character = 0;
            std::memcpy(&character, &characters[at], width);
            std::array<utf8proc_uint8_t, 4> encoded{};
            utf8.append(encoded.begin(), encoded.begin() + utf8proc_encode_char(character, encoded.data()));
        }
        return utf8;
    }
};

/// Up to 3.10: pairs of a number of bytes and a change of the line, which in 3.9 comes after those bytes.
int lines_in_pairs(std::string_view table, std::int64_t offset, std::int64_t minor_version) {
    constexpr int no_line = -128;
    const bool changes_first = minor_version >= 10;
    int lines = 0;
    for (std::size_t at = 0; at + 1 < table.size(); at += 2) {
        const int change = static_cast<std::int8_t>(table[at + 1]);  // NOLINT(bugprone-signed-char-misuse)
        offset -= static_cast<std::uint8_t>(table[at]);
        if (changes_first ? change != no_line : offset >= 0) lines += change;
        if (offset < 0) break;
    }
    return lines;
}

int signed_varint(std::string_view bytes) {
    constexpr std::size_t longest = 5;
    unsigned value = 0;
    for (std::size_t i = 0; i < std::min(bytes.size(), longest); ++i) {
        value |= (bytes[i] & 0x3fU) << (6 * i);
        if ((bytes[i] & 0x40) == 0) break;
    }
    return static_cast<int>(value >> 1) * ((value & 1) != 0 ? -1 : 1);
}

/// From 3.11 on: entries whose first byte has its top bit set, a form and a number of instructions.
int lines_in_locations(std::string_view table, std::int64_t offset) {
    constexpr int first_near_form = 10;  // this one and the next two move by 0, 1 and 2 lines
    constexpr int first_far_form = 13;
    constexpr int no_location = 15;
    std::int64_t lines = 0;
    for (std::size_t at = 0; at < table.size() && offset >= 0; ++at) {
        const auto head = static_cast<std::uint8_t>(table[at]);
        if ((head & 0x80) == 0) continue;
        const int form = (head >> 3) & 15;
        if (form >= first_near_form && form != no_location) {
            lines += form < first_far_form ? form - first_near_form : signed_varint(table.substr(at + 1));
        }
        offset -= 2 * ((head & 7) + 1);
    }
    return static_cast<int>(lines);
}

}  // namespace

int PythonCode::line_at(std::int64_t offset) const {
    constexpr int first_with_columns = 11;
    return first_line + (minor_version >= first_with_columns
                             ? lines_in_locations(line_table, offset)
                             : lines_in_pairs(line_table, offset, minor_version));
}

std::optional<PythonCode> read_python_code(pid_t process, const PythonLayout& layout, std::uint64_t address) {
    const ObjectReader reader{process, layout};
    if (reader.number<std::uint64_t>(address + type_of_object) != layout.code_type_address) {
        return std::nullopt;
    }
    const auto member = [&](std::int64_t offset) { return reader.number<std::uint64_t>(address + offset); };
    return PythonCode{reader.text(member(layout.name_of_code)), reader.text(member(layout.file_of_code)),
                      reader.number<int>(address + layout.first_line_of_code),
                      reader.bytes(member(layout.line_table_of_code)), layout.minor_version};
}

}  // namespace backlash::probes
