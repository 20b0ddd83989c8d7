#include <fmt/core.h>

#include <algorithm>

#include "base/masking.hpp"
#include "base/secrets.hpp"
#include "base/text.hpp"

namespace backlash::inline base {
namespace {

/// A part of a word that the shell is to fill in.
struct Expansion {
    std::size_t start = 0;
    std::size_t end = 0;
    std::string text;
};

std::optional<Expansion> home_at(std::string_view word, std::size_t at) {
    if (word == "~") return Expansion{0, 1, "~"};
    if (!word.substr(at).starts_with("~/")) return std::nullopt;
    return Expansion{at, at + 2, at == 0 ? "~/" : "\"$HOME\"/"};
}

/// For the = of a masked variable. `masks` has those of each name so far, since a second needs another name.
std::optional<Expansion> variable_at(std::string_view word, std::size_t at,
                                     Named<std::vector<std::string>>& masks) {
    const std::size_t value = word.find_first_not_of("'\"", at + 1);
    if (value == std::string_view::npos || !word.substr(value).starts_with(mask)) return std::nullopt;
    const std::size_t start = word.substr(0, at).find_last_not_of(variable_letters) + 1;
    std::string name(word.substr(start, at - start));
    if (start > 0 && word[start - 1] == '-') name = name.starts_with('D') ? name.substr(1) : "";
    if (name.empty()) return std::nullopt;
    const std::size_t end =
        std::min(word.find_first_not_of(variable_letters, value + mask.size()), word.size());
    const std::string shown(word.substr(value, end - value));
    std::vector<std::string>& earlier = masks[name];
    if (!is_one_of(shown, earlier)) earlier.push_back(shown);
    if (const auto place = std::ranges::find(earlier, shown) - earlier.begin(); place > 0) {
        name += fmt::format("_{}", place + 1);
    }
    return Expansion{value, end, fmt::format("\"${{{}:?}}\"", name)};
}

std::string word_to_paste(std::string_view word, Named<std::vector<std::string>>& masks) {
    std::string pasted;
    std::size_t done = 0;
    for (std::size_t at = 0; at < word.size(); at = std::max(at + 1, done)) {
        const auto expansion = word[at] == '=' ? variable_at(word, at, masks) : home_at(word, at);
        if (!expansion) continue;
        if (expansion->start > done) pasted += shell_word(word.substr(done, expansion->start - done));
        pasted += expansion->text;
        done = expansion->end;
    }
    return done < word.size() || word.empty() ? pasted + shell_word(word.substr(done)) : pasted;
}

}  // namespace

std::string line_to_paste(const std::vector<std::string>& arguments) {
    Named<std::vector<std::string>> masks;
    std::vector<std::string> pasted;
    pasted.reserve(arguments.size());
    for (const std::string& argument : arguments) pasted.push_back(word_to_paste(argument, masks));
    return join(pasted, " ");
}

}  // namespace backlash::inline base
