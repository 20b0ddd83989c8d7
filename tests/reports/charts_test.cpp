#include <cmath>

#include "base/text.hpp"
#include "reports/charts/svg/ruler.hpp"
#include "reports/formats/formats.hpp"
#include "reports/formats/text_layout.hpp"
#include "tests/support/scratch.hpp"

namespace backlash::reports {
namespace {

Report comparison_of(int cases, int slower) {
    Report report{.command = "compare"};
    CompareResult& compared = report.result.emplace<CompareResult>();
    for (int i = 0; i < cases; ++i) {
        CaseReport& entry =
            compared.cases.emplace_back(CaseReport{"a layer with a long name, number " + std::to_string(i)});
        for (const char* pass : {"fwd", "bwd_data", "bwd_weights", "update"}) {
            const bool is_slower = i >= cases - slower;
            const double ratio = is_slower ? 1.5 : 1;
            entry.passes[pass] = {};
            compared.changes.push_back({entry.id, pass, ratio, ratio - 0.01, ratio + 0.01,
                                        is_slower ? Verdict::slower : Verdict::same, 1, ratio});
            if (is_slower) {
                report.findings.push_back(
                    {FindingKind::regression, {seen::Changed{compared.changes.back()}}, entry.id, pass});
            }
        }
    }
    return report;
}

TEST(Thinning, KeepsSpikesBothWaysAndDropsGaps) {
    Track track;
    for (int i = 0; i < 100'000; ++i) {
        track.x.push_back(i);
        track.y.push_back(i % 1000 == 3 ? NAN : 10);
    }
    track.y[12'345] = 99;
    track.y[12'346] = 1;
    const Track thin = thinned(track, 100);
    EXPECT_LE(thin.x.size(), 202);
    EXPECT_THAT(thin.x, testing::IsSupersetOf({12'345, 12'346}));
    EXPECT_THAT(thin.y, testing::Each(testing::Gt(0)));
}

TEST(Rulers, HaveRoundNotches) {
    const auto labels = [](Spacing spacing, const std::vector<double>& values) {
        std::vector<std::string> found;
        for (const Notch& notch : Ruler(spacing, values, 0).notches()) found.push_back(notch.label);
        return found;
    };
    EXPECT_THAT(labels(Spacing::linear, {0, 0.65}), ElementsAre("0", "0.2", "0.4", "0.6"));
    EXPECT_THAT(labels(Spacing::log, {0.5, 2e4}), ElementsAre("1", "10", "100", "1000", "10k"));
    EXPECT_THAT(labels(Spacing::change, {0.98, 110}), ElementsAre("0", "+10%", "2x", "10x"));
}

TEST(Markdown, FitsACommentByDroppingUnchangedRowsFirstAndSaysSo) {
    const std::string few = render_markdown(compose(comparison_of(1000, 3)), {});
    EXPECT_THAT(few, AllOf(HasSubstr("997 unchanged rows"), HasSubstr("number 999` | **+50%")));
    const std::string all = render_markdown(compose(comparison_of(1000, 1000)), {});
    EXPECT_LE(all.size(), 65'536);
    EXPECT_THAT(all, AllOf(HasSubstr("more findings"), HasSubstr("### Setting")));
}

TEST(Html, AComparisonOfAnySizeIsASmallPageThatHasItsChanges) {
    const std::string page = render_html(compose(comparison_of(10'000, 3)), {});
    EXPECT_LT(page.size(), 2'000'000);
    EXPECT_THAT(page, AllOf(HasSubstr("number 9999"), HasSubstr("the JSON has all")));
}

TEST(Markdown, LinksTheChartsThatItIsGivenAFolderFor) {
    const Document document = compose(comparison_of(2, 1));
    EXPECT_THAT(render_markdown(document, {}), Not(HasSubstr("![")));
    EXPECT_THAT(render_markdown(document, {.chart_folder = "my (charts)"}),
                HasSubstr("](my%20%28charts%29/chart-1.svg)"));
    EXPECT_THAT(render_charts(document).names(), ElementsAre("chart-1.svg"));
}

TEST(Text, WrapsWideTablesAndDrawsSparklines) {
    LogResult log;
    log.series = {
        {.name = std::string(150, 'x'), .shape = SeriesShape::steady, .track = {{1, 2, 3, 4}, {1, 1, 2, 2}}}};
    const std::string text = render_text(compose({.result = log}), {});
    EXPECT_THAT(text, HasSubstr("▁▁██"));
    for (const std::string& line : split(text, '\n')) EXPECT_LE(width_of(line), 100) << line;
}

TEST(Text, BreaksACommandOnlyBetweenItsArguments) {
    EXPECT_THAT(wrapped_command(R"(run 'a b'\''c d' --flag x)", 12),
                ElementsAre("run \\", R"('a b'\''c d' \)", "--flag x"));
}

}  // namespace
}  // namespace backlash::reports
