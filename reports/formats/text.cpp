#include "base/text.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "reports/formats/formats.hpp"
#include "reports/formats/text_layout.hpp"

namespace backlash::reports {
namespace {

constexpr std::size_t page_width = 100;

/// For lines of which the first starts in that column.
std::string indented(const std::vector<std::string>& lines, std::size_t indent) {
    return join(lines, "\n" + std::string(indent, ' '));
}

std::string flowed(const std::string& text, std::size_t indent) {
    return indented(wrapped(printable(text), page_width - indent), indent);
}

std::string spark_in_text(const Track& course) {
    constexpr std::size_t length = 20;
    constexpr std::array blocks{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    std::string text;
    for (const double height : spark_of(course, length)) {
        text += blocks.at(static_cast<std::size_t>(std::lround(height * (blocks.size() - 1))));
    }
    return text;
}

/// A table's cells as they are printed, in columns that fit the page.
class TextGrid {
public:
    explicit TextGrid(const Table& table) : has_courses_(table.has_courses()), columns_(table.columns) {
        if (has_courses_) columns_.push_back({"course"});
        for (const Column& column : columns_) {
            header_.push_back(printable(column.title));
            widths_.push_back(width_of(header_.back()));
        }
        for (const RowGroup& group : table.groups) {
            for (const Row& row : group.rows) {
                const std::vector<std::string> cells = cells_of(row);
                for (std::size_t i = 0; i < widths_.size(); ++i) {
                    widths_[i] = std::max(widths_[i], width_of(cells.at(i)));
                }
            }
        }
        // The widest column gives way, and wraps. A sparkline cannot.
        while (std::reduce(widths_.begin(), widths_.end()) + 2 * widths_.size() > page_width) {
            const auto widest = std::max_element(widths_.begin(), widths_.end() - (has_courses_ ? 1 : 0));
            if (*widest <= 1) break;
            --*widest;
        }
    }

    using Paint = std::function<std::string(const std::string& piece, std::size_t column)>;

    std::string header(const Paint& paint) const { return lines_of(header_, paint); }
    std::string row(const Row& row, const Paint& paint) const { return lines_of(cells_of(row), paint); }

private:
    std::vector<std::string> cells_of(const Row& row) const {
        std::vector<std::string> cells;
        cells.reserve(columns_.size());
        for (const std::string& cell : row.cells) cells.push_back(printable(cell));
        if (has_courses_) cells.push_back(spark_in_text(row.course));
        return cells;
    }

    std::string lines_of(const std::vector<std::string>& cells, const Paint& paint) const {
        std::vector<std::string> lines;
        std::vector<std::size_t> ends;  // of their text, without the colour codes
        std::size_t start = 2;
        for (std::size_t i = 0; i < widths_.size(); start += 2 + widths_[i++]) {
            const std::vector<std::string> pieces = wrapped(cells[i], widths_[i]);
            lines.resize(std::max(lines.size(), pieces.size()));
            ends.resize(lines.size());
            for (std::size_t line = 0; line < pieces.size(); ++line) {
                const std::size_t width = width_of(pieces[line]);
                if (width == 0) continue;
                const std::size_t place =
                    start + (columns_[i].is_figure ? widths_[i] - std::min(width, widths_[i]) : 0);
                lines[line] += std::string(place - std::min(place, ends[line]), ' ') + paint(pieces[line], i);
                ends[line] = place + width;
            }
        }
        return join(lines, "\n");
    }

    bool has_courses_;
    std::vector<Column> columns_;
    std::vector<std::string> header_;
    std::vector<std::size_t> widths_;
};

class TextWriter {
public:
    explicit TextWriter(bool colour) : colour_(colour) {}

    std::string operator()(const Headline& headline) const { return flowed(headline.text, 0) + "\n\n"; }
    std::string operator()(const Heading& heading) const { return styled(flowed(heading.text, 0), "1"); }
    std::string operator()(const Paragraph& paragraph) const { return flowed(paragraph.text, 0) + "\n\n"; }
    std::string operator()(const Listing& listing) const { return printable_lines(listing.text) + "\n"; }
    std::string operator()(const Facts& facts) const { return "\n" + lines_of(facts.facts, 2) + "\n"; }
    std::string operator()(const Chart& /*chart*/) const { return ""; }

    std::string operator()(const Callout& callout) const {
        const std::size_t indent = callout.label.size() + 2;
        std::string text = toned(callout.label, callout.tone) + "  ";
        if (!callout.subject.empty()) {
            text += styled(flowed(callout.subject, indent), "1") + "\n" + std::string(indent, ' ');
        }
        return text + flowed(callout.text, indent) + "\n" + lines_of(callout.facts, indent) + "\n";
    }

    /// A group's title has a line of its own, since case ids would push the figures off the page.
    std::string operator()(const Table& table) const {
        const TextGrid grid(table);
        std::string text = "\n" + grid.header([&](const std::string& title, std::size_t /*column*/) {
            return toned(title, Tone::quiet);
        }) + "\n";
        for (const RowGroup& group : table.groups) {
            if (!group.title.empty()) text += flowed(group.title, 0) + "\n";
            for (const Row& row : group.rows) {
                std::string lines = grid.row(row, [&](const std::string& piece, std::size_t column) {
                    return toned(piece, row.tone_of(column));
                });
                if (row.tone == Tone::bad && lines.starts_with(' ')) lines.front() = '!';
                text += lines + "\n";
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
        constexpr std::size_t widest_label = 24;
        std::size_t label_width = 0;
        for (const Fact& fact : facts) {
            label_width = std::max(label_width, std::min(width_of(fact.label), widest_label) + 2);
        }
        const std::size_t start = indent + label_width;
        std::string text;
        for (const Fact& fact : facts) {
            text += std::string(indent, ' ') +
                    toned(padded(printable(fact.label), label_width), Tone::quiet) +
                    (fact.style == Style::command
                         ? indented(wrapped_command(printable_command(fact.text), page_width - start), start)
                         : flowed(fact.text, start)) +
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

}  // namespace backlash::reports
