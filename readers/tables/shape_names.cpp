#include "readers/tables/shape_names.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "cases/case.hpp"
#include "readers/tables/cells.hpp"
#include "readers/text/numbers.hpp"
#include "readers/text/vocabulary.hpp"

namespace backlash::readers {
namespace {

/// R is the filter's height, and S its width.
std::string size_key(const std::string& title) {
    static const Named<std::string> aliases{{"filterh", "r"},
                                            {"filterheight", "r"},
                                            {"kh", "r"},
                                            {"filterw", "s"},
                                            {"filterwidth", "s"},
                                            {"kw", "s"},
                                            {"padh", "ph"},
                                            {"padw", "pw"},
                                            {"verticalstride", "sh"},
                                            {"horizontalstride", "sw"},
                                            {"strideh", "sh"},
                                            {"stridew", "sw"},
                                            {"hstride", "sh"},
                                            {"wstride", "sw"},
                                            {"width", "w"},
                                            {"height", "h"},
                                            {"batch", "n"},
                                            {"groups", "g"}};
    const std::string key = join(name_words(title.substr(0, title.find('('))), "");
    return aliases.value_or(key, key);
}

std::optional<std::string> case_from(const Named<std::string>& cells) {
    Named<std::string> sizes{{"ph", "0"}, {"pw", "0"}, {"sh", "1"}, {"sw", "1"}};
    for (const auto& [title, text] : cells) {
        const std::string size = fmt::format("{:.0f}", read_numeral(amount_in(text).number).as_count());
        const std::string key = size_key(title);
        if (key == "stride") sizes["sh"] = sizes["sw"] = size;
        if (key == "pad" || key == "padding") sizes["ph"] = sizes["pw"] = size;
        sizes[key] = size;
    }
    const auto size = [&](const char* key) { return sizes.value_or(key, ""); };
    const std::string id = sizes.contains("c")
                               ? fmt::format("conv:{}mb{}ic{}ih{}iw{}oc{}kh{}kw{}sh{}sw{}ph{}pw{}",
                                             sizes.contains("g") ? "g" + size("g") : "", size("n"), size("c"),
                                             size("h"), size("w"), size("k"), size("r"), size("s"),
                                             size("sh"), size("sw"), size("ph"), size("pw"))
                               : fmt::format("matmul:{0}x{1}:{1}x{2}", size("m"), size("k"), size("n"));
    return sizes.contains("k") && try_parse_case(id) ? std::optional(id) : std::nullopt;
}

}  // namespace

std::string name_of_shape(const Named<std::string>& cells) {
    if (auto id = case_from(cells)) return *id;
    std::vector<std::string> parts;
    for (const auto& [title, text] : cells) {
        if (text.empty()) continue;
        if (contains(text, ":") && try_parse_case(text)) return text;
        parts.push_back(read_numeral(text).is_number() && !title.empty() ? fmt::format("{}={}", title, text)
                                                                         : text);
    }
    return join(parts, " ");
}

}  // namespace backlash::readers
