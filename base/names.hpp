#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace backlash::inline base {

// An enum gets its spelling in files, options and reports from an overload of `spellings` beside it, which
// lists one name for each enumerator, in order.
template <class Enum>
concept Spelled = requires(Enum value) {
    spellings(value);
};

template <Spelled Enum>
std::string name_of(Enum value) {
    return spellings(value).at(static_cast<std::size_t>(value));
}

template <Spelled Enum>
std::vector<std::string> names_of() {
    const auto names = spellings(Enum{});
    return {names.begin(), names.end()};
}

template <Spelled Enum>
std::optional<Enum> from_name(std::string_view name) {
    const auto names = spellings(Enum{});
    for (std::size_t i = 0; i < names.size(); ++i) {
        if (name == names[i]) return static_cast<Enum>(i);
    }
    return std::nullopt;
}

}  // namespace backlash::inline base
