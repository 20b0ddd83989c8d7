#include "records/text.hpp"
#include "reports/formats.hpp"

namespace backlash {
namespace {

std::string escaped(const std::string& text) {
    std::string safe;
    for (const char character : printable(text)) {
        if (contains("\\`*_[]<>|~&#$@!", std::string_view(&character, 1))) safe += '\\';
        safe += character;
    }
    return safe;
}

/// Between more backticks than the text has in a row.
std::string code(const std::string& text) {
    const std::string shown = printable(text);
    std::string fence = "`";
    while (contains(shown, fence)) fence += '`';
    const std::string gap = fence.size() > 1 ? " " : "";
    return fence + gap + shown + gap + fence;
}

std::string list_of(const std::vector<Fact>& facts) {
    std::string text;
    std::string label;
    for (const Fact& fact : facts) {
        if (!fact.label.empty()) label = fact.label;
        text += "- **" + escaped(label) + ":** " + (fact.is_command ? code(fact.text) : escaped(fact.text)) +
                "\n";
    }
    return text;
}

std::string table_line(const std::vector<std::string>& cells) {
    return "| " + join(cells, " | ") + " |\n";
}

/// In a table, a bar ends the cell even inside backticks, and a backslash before it cannot be told from an
/// escape.
std::string title_cell(const std::string& title) {
    return contains(title, "|") ? escaped(title) : code(title);
}

struct MarkdownWriter {
    std::string operator()(const Heading& heading) const { return "### " + escaped(heading.text) + "\n"; }
    std::string operator()(const Paragraph& paragraph) const { return escaped(paragraph.text) + "\n"; }
    std::string operator()(const Facts& facts) const { return list_of(facts.facts); }

    std::string operator()(const Callout& callout) const {
        const std::string subject = callout.subject.empty() ? "" : code(callout.subject) + ": ";
        return "**" + escaped(callout.label) + "** " + subject + escaped(callout.text) + "\n" +
               (callout.facts.empty() ? "" : "\n" + list_of(callout.facts));
    }

    std::string operator()(const Table& table) const {
        const bool has_groups = !table.group_title.empty();
        std::vector<std::string> titles(has_groups ? 1 : 0, escaped(table.group_title));
        std::vector<std::string> rules(titles.size(), "---");
        for (const Column& column : table.columns) {
            titles.push_back(escaped(column.title));
            rules.emplace_back(column.is_figure ? "---:" : "---");
        }
        std::string text = table_line(titles) + table_line(rules);
        for (const RowGroup& group : table.groups) {
            for (const Row& row : group.rows) {
                std::vector<std::string> cells(has_groups ? 1 : 0,
                                               &row == &group.rows.front() ? title_cell(group.title) : "");
                for (const std::string& cell : row.cells) {
                    cells.push_back(row.tone == Tone::bad && !cell.empty() ? "**" + escaped(cell) + "**"
                                                                           : escaped(cell));
                }
                text += table_line(cells);
            }
        }
        return text;
    }
};

}  // namespace

std::string render_markdown(const Document& document, const RenderOptions& /*options*/) {
    std::vector<std::string> parts;
    for (const Block& block : document.blocks) parts.push_back(std::visit(MarkdownWriter{}, block));
    return join(parts, "\n");
}

}  // namespace backlash
