#include <fmt/core.h>

#include "reports/charts/svg/drawing.hpp"
#include "reports/formats/abridgement.hpp"
#include "reports/formats/assets.hpp"
#include "reports/formats/formats.hpp"
#include "reports/formats/markup.hpp"
#include "reports/wording/wording.hpp"

namespace backlash::reports {
namespace {

std::string facts_in_html(const std::vector<Fact>& facts) {
    if (facts.empty()) return "";
    std::string html = "<dl>";
    for (const Fact& fact : facts) {
        if (!fact.label.empty()) html += fmt::format("<dt>{}</dt>", markup_text(fact.label));
        const std::string text =
            markup_text(fact.style == Style::command ? printable_command(fact.text) : fact.text);
        html += fact.style == Style::prose
                    ? fmt::format("<dd>{}</dd>", text)
                    : fmt::format("<dd><code{}>{}</code></dd>",
                                  fact.style == Style::command ? R"( class="command")" : "", text);
    }
    return html + "</dl>";
}

std::string spark_in_html(const Track& course) {
    constexpr std::size_t length = 60;
    const std::vector<double> spark = spark_of(course, length);
    if (spark.empty()) return "";
    std::string points;
    for (std::size_t i = 0; i < spark.size(); ++i) {
        points += fmt::format(" {} {:.0f}", i, 99 * (1 - spark[i]));
    }
    return fmt::format(
        R"(<svg class="spark" viewBox="0 0 {} 99" preserveAspectRatio="none" aria-hidden="true"><path class="line" d="M{}"/></svg>)",
        spark.size() - 1, points);
}

std::string class_of_chart(const Chart& chart) {
    if (const auto* plots = std::get_if<Plots>(&chart.content)) return plots->zooms ? "plots zooms" : "plots";
    if (std::holds_alternative<Flames>(chart.content)) return "flames";
    const auto* bars = std::get_if<Bars>(&chart.content);
    return bars != nullptr && bars->scale.spacing == Spacing::change ? "changes" : "amounts";
}

struct HtmlWriter {
    const std::vector<Commit>& commits;

    std::string operator()(const Headline& headline) const {
        return fmt::format("<h1>{}</h1>", markup_text(headline.text));
    }
    std::string operator()(const Heading& heading) const {
        return fmt::format("<h2>{}</h2>", markup_text(heading.text));
    }
    std::string operator()(const Paragraph& paragraph) const {
        return fmt::format("<p>{}</p>", markup_text(paragraph.text));
    }
    std::string operator()(const Listing& listing) const {
        std::string lines;
        for (const std::string& line : split(listing.text, '\n')) lines += markup_text(line) + "\n";
        return R"(<pre><code class="command">)" + lines + "</code></pre>";
    }
    std::string operator()(const Facts& facts) const { return facts_in_html(facts.facts); }

    std::string operator()(const Callout& callout) const {
        return fmt::format(
            R"(<article class="{}"><h3><span class="label">{}</span> <code>{}</code></h3><p>{}</p>{}</article>)",
            class_of(callout.tone), markup_text(callout.label), markup_text(callout.subject),
            markup_text(callout.text), facts_in_html(callout.facts));
    }

    std::string operator()(const Chart& chart) const {
        std::string html =
            fmt::format(R"(<figure class="{}"><figcaption>{}</figcaption><div class="strips">)",
                        class_of_chart(chart), markup_text(chart.title));
        for (const Strip& strip : strips_of(chart, commits)) {
            html += R"(<div><div class="title">)" + markup_text(strip.title);
            for (const LegendKey& key : strip.legend) {
                html += fmt::format(R"( <span class="key"><svg width="24" height="12">{}</svg>{}</span>)",
                                    key.swatch, markup_text(key.name));
            }
            html += fmt::format(R"(</div><svg class="drawing" height="{}">{}</svg></div>)", strip.height,
                                strip.markup);
        }
        return html + "</div></figure>";
    }

    /// Each body is sorted and filtered as one.
    std::string operator()(const Table& table) const {
        std::string html =
            fmt::format(R"(<div class="table" tabindex="0"><table data-group="{}"><thead><tr>)",
                        markup_text(table.group_title));
        for (const Column& column : table.columns) {
            html += fmt::format("<th{}>{}</th>", column.is_figure ? R"( class="figure")" : "",
                                markup_text(column.title));
        }
        html += table.has_courses() ? "<th>course</th></tr></thead>" : "</tr></thead>";
        const std::size_t width = table.columns.size() + (table.has_courses() ? 1 : 0);
        for (const RowGroup& group : table.groups) {
            html += "<tbody>";
            if (!group.title.empty()) {
                html += fmt::format(R"(<tr><th colspan="{}" scope="rowgroup"><code>{}</code></th></tr>)",
                                    width, markup_text(group.title));
            }
            for (const Row& row : group.rows) {
                if (group.title.empty() && &row != &group.rows.front()) html += "</tbody><tbody>";
                html += row_in_html(row, table.columns) +
                        (width > table.columns.size() ? "<td>" + spark_in_html(row.course) + "</td>" : "") +
                        "</tr>";
            }
            if (group.detail) {
                html += fmt::format(
                    R"(<tr><td colspan="{}"><details><summary>{}</summary>{}</details></td></tr>)", width,
                    markup_text(group.detail->title), (*this)(Chart{"", group.detail->content}));
            }
            html += "</tbody>\n";
        }
        return html + "</table></div>";
    }

    static std::string row_in_html(const Row& row, const std::vector<Column>& columns) {
        constexpr std::size_t longest_word = 40;
        std::string html = fmt::format(R"(<tr class="{}">)", class_of(row.tone));
        for (std::size_t i = 0; i < columns.size(); ++i) {
            const char* style = row.cells.at(i).size() > longest_word ? " prose" : "";
            html += fmt::format(R"(<td class="{}{}">{}</td>)", class_of(row.tone_of(i)),
                                columns[i].is_figure ? " figure" : style, markup_text(row.cells[i]));
        }
        return html;
    }
};

bool has_flames(const Document& document) {
    return std::ranges::any_of(document.blocks, [](const Block& block) {
        const auto* chart = std::get_if<Chart>(&block);
        return chart != nullptr && std::holds_alternative<Flames>(chart->content);
    });
}

}  // namespace

std::string render_html(const Document& document, const RenderOptions& /*options*/) {
    const Report& report = document.report;
    const std::vector<Commit>& commits = commits_in(document);
    std::string body;
    // The other commands' sections keep to their own limits.
    constexpr std::size_t most_rows = 2000;
    const bool is_of_sides = report.as<CompareResult>() != nullptr || report.as<BisectResult>() != nullptr;
    for (const Block& block : abridged(document.blocks, SIZE_MAX, is_of_sides ? most_rows : SIZE_MAX,
                                       "to keep the page small; the JSON has all")) {
        body += std::visit(HtmlWriter{commits}, block) + "\n";
    }
    std::string titles;
    for (const Commit& commit : commits) titles += "<li>" + markup_text(commit_title(commit)) + "</li>";
    return fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>backlash {0}: {1}</title>
<style>{2}{3}</style></head>
<body><header>backlash {0}</header><main>
{4}</main><ol id="commits" hidden>{5}</ol>
<script>{6}{7}{8}</script></body></html>
)",
                       markup_text(report.command), markup_text(headline_of(report)), assets::chart_css,
                       assets::page_css, body, titles, assets::tables_js, assets::charts_js,
                       has_flames(document) ? assets::flames_js : "");
}

}  // namespace backlash::reports
