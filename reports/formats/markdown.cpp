#include <fmt/core.h>

#include <cctype>

#include "base/text.hpp"
#include "reports/charts/svg/drawing.hpp"
#include "reports/formats/abridgement.hpp"
#include "reports/formats/formats.hpp"

namespace backlash::reports {
namespace {

std::string escaped(const std::string& text) {
    std::string safe;
    for (const char character : printable(text)) {
        if (contains("\\`*_[]<>|~&#$@!", std::string_view(&character, 1))) safe += '\\';
        safe += character;
    }
    return safe;
}

/// More backticks than the text has in a row.
std::string fence_for(const std::string& text, std::string fence) {
    while (contains(text, fence)) fence += '`';
    return fence;
}

std::string code(const std::string& text) {
    const std::string shown = printable(text);
    const std::string fence = fence_for(shown, "`");
    const std::string gap = fence.size() > 1 ? " " : "";
    return fence + gap + shown + gap + fence;
}

std::string list_of(const std::vector<Fact>& facts) {
    std::string text;
    std::string label;
    for (const Fact& fact : facts) {
        if (!fact.label.empty()) label = fact.label;
        const std::string shown = fact.style == Style::command ? printable_command(fact.text) : fact.text;
        text += "- **" + escaped(label) + ":** " +
                (fact.style == Style::prose ? escaped(shown) : code(shown)) + "\n";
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

std::string chart_file(std::size_t number) {
    return fmt::format("chart-{}.svg", number);
}

std::string as_link(const std::string& path) {
    std::string link;
    for (const char byte : path) {
        const bool is_harmless =
            std::isalnum(static_cast<unsigned char>(byte)) != 0 || byte == '/' || byte == '.' || byte == '-';
        link += is_harmless ? std::string(1, byte) : fmt::format("%{:02X}", static_cast<unsigned char>(byte));
    }
    return link;
}

struct MarkdownWriter {
    std::string chart_folder;
    std::size_t charts = 0;
    bool is_folded = false;

    std::string operator()(const Chart& chart) {
        if (chart_folder.empty()) return "";
        return fmt::format("![{}]({})\n", escaped(chart.title),
                           as_link(chart_folder + "/" + chart_file(++charts)));
    }

    std::string operator()(const Headline& headline) const { return escaped(headline.text) + "\n"; }

    std::string operator()(const Heading& heading) {
        is_folded = is_folded || heading.folds_the_rest;
        return heading.folds_the_rest ? "<details><summary>" + escaped(heading.text) + "</summary>\n"
                                      : "### " + escaped(heading.text) + "\n";
    }

    std::string operator()(const Paragraph& paragraph) const { return escaped(paragraph.text) + "\n"; }
    std::string operator()(const Listing& listing) const {
        const std::string fence = fence_for(listing.text, "```");
        return fence + "\n" + printable_lines(listing.text) + fence + "\n";
    }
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
                for (std::size_t i = 0; i < row.cells.size(); ++i) {
                    const std::string cell = escaped(row.cells[i]);
                    cells.push_back(row.tone_of(i) == Tone::bad && !cell.empty() ? "**" + cell + "**" : cell);
                }
                text += table_line(cells);
            }
        }
        return text;
    }
};

std::string markdown_of(const std::vector<Block>& blocks, const RenderOptions& options) {
    MarkdownWriter writer{options.chart_folder};
    std::vector<std::string> parts;
    for (const Block& block : blocks) {
        if (std::string part = std::visit(writer, block); !part.empty()) parts.push_back(std::move(part));
    }
    if (writer.is_folded) parts.emplace_back("</details>\n");
    return join(parts, "\n");
}

}  // namespace

std::string render_markdown(const Document& document, const RenderOptions& options) {
    // GitHub takes 65,536 characters, and a job may add a line of its own.
    constexpr std::size_t longest_comment = 65'000;
    std::string text = markdown_of(document.blocks, options);
    for (std::size_t rows = 640; text.size() > longest_comment && rows > 0; rows = rows * 2 / 3) {
        text = markdown_of(abridged(document.blocks, rows / 10 + 1, rows,
                                    "to fit a comment; the HTML and the JSON have all"),
                           options);
    }
    return text.size() > longest_comment
               ? shortened(text, longest_comment) + "\n\nThe rest is left out to fit a comment.\n"
               : text;
}

Named<std::string> render_charts(const Document& document) {
    Named<std::string> files;
    for (const Block& block : document.blocks) {
        const auto* chart = std::get_if<Chart>(&block);
        if (chart != nullptr) files[chart_file(files.size() + 1)] = svg_file(*chart, commits_in(document));
    }
    return files;
}

}  // namespace backlash::reports
