#include "records/text.hpp"

#include <algorithm>

#include "reports/formats.hpp"

namespace backlash {
namespace {

constexpr std::size_t page_width = 100;

std::size_t width_of(std::string_view text) {
    const auto starts_character = [](char byte) { return (static_cast<unsigned char>(byte) & 0xc0) != 0x80; };
    return static_cast<std::size_t>(std::ranges::count_if(text, starts_character));
}

std::string padded(const std::string& text, std::size_t width, bool to_the_right = false) {
    const std::string blanks(width - std::min(width, width_of(text)), ' ');
    return to_the_right ? blanks + text : text + blanks;
}

/// For text that starts in column `indent`.
std::string wrapped(const std::string& text, std::size_t indent) {
    std::string lines;
    std::size_t column = indent;
    for (const std::string& word : words(printable(text), " ")) {
        if (column > indent) {
            const bool fits = column + 1 + width_of(word) <= page_width;
            lines += fits ? " " : "\n" + std::string(indent, ' ');
            column = fits ? column + 1 : indent;
        }
        lines += word;
        column += width_of(word);
    }
    return lines;
}

class TextWriter {
public:
    explicit TextWriter(bool colour) : colour_(colour) {}

    std::string operator()(const Heading& heading) const { return styled(printable(heading.text), "1"); }
    std::string operator()(const Paragraph& paragraph) const { return wrapped(paragraph.text, 0) + "\n\n"; }
    std::string operator()(const Facts& facts) const { return "\n" + lines_of(facts.facts, 2) + "\n"; }

    std::string operator()(const Callout& callout) const {
        const std::size_t indent = callout.label.size() + 2;
        std::string text = toned(callout.label, callout.tone) + "  ";
        if (!callout.subject.empty()) {
            text += styled(printable(callout.subject), "1") + "\n" + std::string(indent, ' ');
        }
        return text + wrapped(callout.text, indent) + "\n" + lines_of(callout.facts, indent) + "\n";
    }

    /// A group's title has a line of its own, since case ids would push the figures off the page.
    std::string operator()(const Table& table) const {
        Row header;
        for (const Column& column : table.columns) header.cells.push_back(column.title);
        std::vector<std::size_t> widths;
        for (const std::string& title : header.cells) widths.push_back(width_of(title));
        for (const RowGroup& group : table.groups) {
            for (const Row& row : group.rows) {
                for (std::size_t i = 0; i < widths.size(); ++i) {
                    widths[i] = std::max(widths[i], width_of(printable(row.cells.at(i))));
                }
            }
        }
        const auto line_of = [&](const Row& row) {
            std::string line;
            for (std::size_t i = 0; i < widths.size(); ++i) {
                line += "  " + padded(printable(row.cells[i]), widths[i], table.columns[i].is_figure);
            }
            line.erase(line.find_last_not_of(' ') + 1);
            return line;
        };

        std::string text = "\n" + toned(line_of(header), Tone::quiet) + "\n";
        for (const RowGroup& group : table.groups) {
            if (!group.title.empty()) text += printable(group.title) + "\n";
            for (const Row& row : group.rows) {
                std::string line = line_of(row);
                if (row.tone == Tone::bad) line.front() = '!';
                text += toned(line, row.tone) + "\n";
            }
        }
        return text + "\n";
    }

private:
    std::string styled(const std::string& text, const char* style) const {
        return colour_ ? "\x1b[" + std::string(style) + "m" + text + "\x1b[0m" : text;
    }

    std::string toned(const std::string& text, Tone tone) const {
        if (tone == Tone::plain) return text;
        if (tone == Tone::quiet) return styled(text, "2");
        return styled(text, tone == Tone::bad ? "31" : "33");
    }

    std::string lines_of(const std::vector<Fact>& facts, std::size_t indent) const {
        std::size_t label_width = 0;
        for (const Fact& fact : facts) label_width = std::max(label_width, width_of(fact.label) + 2);
        std::string text;
        for (const Fact& fact : facts) {
            // A command stays on one line, so that it can be copied.
            text += std::string(indent, ' ') + toned(padded(fact.label, label_width), Tone::quiet) +
                    (fact.is_command ? printable(fact.text) : wrapped(fact.text, indent + label_width)) +
                    "\n";
        }
        return text;
    }

    bool colour_;
};

}  // namespace

std::string render_text(const Document& document, const RenderOptions& options) {
    std::string text;
    for (const Block& block : document.blocks) text += std::visit(TextWriter(options.colour), block);
    if (text.ends_with("\n\n")) text.pop_back();
    return text;
}

}  // namespace backlash
