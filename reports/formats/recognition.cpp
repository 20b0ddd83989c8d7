#include "reports/formats/recognition.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace backlash::reports {
namespace {

/// Without its line breaks.
std::string paragraph_at(std::string_view text) {
    return join(words(text.substr(0, text.find("\n\n"))), " ");
}

/// From the last line with this start in text, or with this label in Markdown.
std::string_view from_last(std::string_view content, std::string_view in_text, std::string_view in_markdown) {
    const std::size_t at = content.rfind(in_text);
    return content.substr(
        std::min(at != std::string_view::npos ? at : content.rfind(in_markdown), content.size()));
}

/// Facts and rows of tables, as they are laid out in text and in Markdown.
bool has_only_rows(std::string_view text) {
    return std::ranges::all_of(words(text, "\n"), [](const std::string& line) {
        return line.starts_with("  ") || line.starts_with("- **") || line.starts_with("| ") ||
               line.starts_with("![") || line == "Shards" || line == "### Shards" || line == "</details>";
    });
}

/// Text and Markdown carry no mark. They start with a headline, and all but a history's end with the setting,
/// or with how the input was read.
bool is_report_in_prose(std::string_view content) {
    if (content.starts_with("WARNING  ") || content.starts_with("**WARNING** ")) {
        content.remove_prefix(std::min(content.find("\n\n"), content.size() - 2) + 2);
    }
    const std::string headline = paragraph_at(content);
    if (!headline.ends_with('.') || headline.starts_with('#') || contains(content, "\n# ") ||
        contains(content, "\n## ")) {
        return false;
    }
    if (content.ends_with("\n\nThe rest is left out to fit a comment.\n")) return true;
    const std::string_view setting = from_last(content, "\n  measured  ", "\n- **measured:** ");
    if (contains(paragraph_at(setting), " by backlash ")) return has_only_rows(setting);
    const std::string_view source = from_last(content, "\n  lines  ", "\n- **lines:** ");
    if (contains(paragraph_at(source), ", of which ") && contains(paragraph_at(source), " skipped")) {
        return has_only_rows(source);
    }
    const bool is_history = headline.starts_with("The history holds no timing") ||
                            (contains(headline, "open regression") && contains(headline, " series over "));
    const std::string_view last_line = content.substr(content.rfind('\n', content.size() - 2) + 1);
    // Rows may have been left out, which a sentence then says.
    return is_history && (has_only_rows(last_line) || last_line.starts_with("! ") ||
                          last_line.starts_with("Left out ") || headline.ends_with(trimmed(last_line)));
}

}  // namespace

bool is_report(std::string_view content) {
    const auto has_form = [&](std::string_view start, std::string_view mark, std::string_view end) {
        return content.starts_with(start) && content.ends_with(end) && contains(content, mark);
    };
    return has_form("<!DOCTYPE html>\n", "<body><header>backlash ", "</html>\n") ||
           has_form("<?xml ", "<testsuites>\n  <testsuite name=\"backlash ", "</testsuites>\n") ||
           (has_form("{\n  \"format\": ", ",\n  \"command\": \"", "\n}\n") &&
            contains(content, "\n  \"cases\": [")) ||
           has_form("{\n  \"context\": {", "\n    \"executable\": \"backlash ", "\n}\n") ||
           has_form("commit,subject,machine,case,pass,ms,impl,ratio,base", "\n", "\n") ||
           is_report_in_prose(content) || content.ends_with(end_of_folded);
}

bool is_chart(std::string_view content) {
    return content.starts_with(R"(<svg xmlns="http://www.w3.org/2000/svg" class="drawing" )") &&
           content.ends_with("</svg>\n");
}

}  // namespace backlash::reports
