#include "reports/formats/formats.hpp"

#include "base/errors.hpp"
#include "base/text.hpp"

namespace backlash::reports {
namespace {

const std::vector<Format>& formats() {
    static const std::vector<Format> all{
        {"text", {".txt"}, render_text},        {"markdown", {".md", ".markdown"}, render_markdown},
        {"json", {".json"}, render_json},       {"html", {".html", ".htm"}, render_html},
        {"junit", {".xml"}, render_junit},      {"gbench", {}, render_gbench},
        {"folded", {".folded"}, render_folded},
    };
    return all;
}

}  // namespace

std::vector<std::string> format_names() {
    std::vector<std::string> names;
    for (const Format& format : formats()) names.push_back(format.name);
    return names;
}

const Format& choose_format(const std::string& name, const std::filesystem::path& output) {
    const std::string extension = lowered(output.extension().string());
    for (const Format& format : formats()) {
        if (name.empty() ? is_one_of(extension, format.extensions) : lowered(name) == format.name) {
            return format;
        }
    }
    if (name.empty()) return formats().front();
    throw InputError("there is no format '{}'; use --format {}", name, either(format_names()));
}

}  // namespace backlash::reports
