#pragma once

#include <nlohmann/json.hpp>

#include <string>

namespace backlash::readers {

/// The part of a handler for nlohmann::json::sax_parse that lets values pass. Others hide what they want to
/// see.
struct JsonEvents {
    static bool null() { return true; }
    static bool boolean(bool /*value*/) { return true; }
    static bool number_integer(std::int64_t /*value*/) { return true; }
    static bool number_unsigned(std::uint64_t /*value*/) { return true; }
    static bool number_float(double /*value*/, const std::string& /*text*/) { return true; }
    static bool string(std::string& /*value*/) { return true; }
    static bool binary(nlohmann::json::binary_t& /*value*/) { return true; }
    static bool parse_error(std::size_t /*byte*/, const std::string& /*token*/,
                            const std::exception& /*error*/) {
        return false;
    }
};

}  // namespace backlash::readers
