#include "cases/primitives/tags.hpp"

#include <algorithm>
#include <cctype>
#include <functional>

#include "base/text.hpp"

namespace backlash::inline cases {
namespace {

constexpr std::string_view axis_letters = "abcdefghijkl";
constexpr std::string_view numerals = "0123456789";

/// Past all axes for what is no such letter.
std::size_t axis_of(char letter) {
    return axis_letters.find(static_cast<char>(std::tolower(static_cast<unsigned char>(letter))));
}

/// nhwc is acdb, since its letters stand for the axes in the order nchw.
std::string in_letters_of_axes(std::string_view tag) {
    const std::string lower = lowered(tag);
    if (contains(lower, "a")) return std::string(tag);
    if (lower == "x") return "a";
    std::string logical = contains(lower, "o") ? "goidhw" : "tncdhw";
    if (contains(lower, "l")) logical = "ldnigoc";
    std::erase_if(logical, [&](char letter) { return lower.find(letter) == std::string::npos; });
    std::string spelled(tag);
    for (std::size_t i = 0; i < spelled.size(); ++i) {
        const std::size_t axis = logical.find(lower[i]);
        if (axis != std::string::npos) {
            spelled[i] = static_cast<char>((spelled[i] == lower[i] ? 'a' : 'A') + axis);
        }
    }
    return spelled;
}

/// The x stands for all axes after those that are named.
std::string with_x_expanded(std::string tag, std::size_t rank) {
    const std::size_t place = tag.find('x');
    if (place == std::string::npos) return tag;
    std::size_t named = 0;
    for (const char letter : tag) {
        if (axis_of(letter) < axis_letters.size()) named = std::max(named, axis_of(letter) + 1);
    }
    return tag.replace(place, 1, axis_letters.substr(named, rank - std::min(named, rank)));
}

}  // namespace

std::optional<std::string> tag_for_rank(std::string_view tag, std::size_t rank) {
    if (tag == "any") return "any";
    const std::string whole = with_x_expanded(in_letters_of_axes(tag), rank);
    const std::size_t first_block = std::min(whole.find_first_of(numerals), whole.size());
    const auto is_kept = [&](char letter) { return axis_of(letter) < rank; };
    std::string outer = whole.substr(0, first_block);
    std::erase_if(outer, std::not_fn(is_kept));
    if (!std::ranges::is_permutation(lowered(outer), axis_letters.substr(0, rank))) return std::nullopt;

    std::string blocks;
    for (std::size_t start = first_block; start < whole.size();) {
        constexpr std::size_t most_digits = 4;
        const std::size_t end = whole.find_first_not_of(numerals, start);
        if (end == start || end > start + most_digits || whole[start] == '0') return std::nullopt;
        if (is_kept(whole[end])) blocks += whole.substr(start, end + 1 - start);
        start = end + 1;
    }
    // The capitals are the axes that have blocks.
    const auto agrees = [&](char letter) {
        return (std::isupper(letter) != 0) == contains(blocks, lowered({&letter, 1}));
    };
    const bool is_sound = blocks == lowered(blocks) && std::ranges::all_of(outer, agrees) &&
                          std::ranges::count_if(blocks, is_kept) <= std::ssize(axis_letters);
    return is_sound ? std::optional(outer + blocks) : std::nullopt;
}

std::optional<std::vector<std::size_t>> plain_order(std::string_view tag) {
    if (tag == "any" || tag.find_first_of(numerals) != std::string_view::npos) return std::nullopt;
    std::vector<std::size_t> order;
    for (const char letter : tag) order.push_back(axis_of(letter));
    return order;
}

}  // namespace backlash::inline cases
