// Whatever a log holds, its headline, its table and the exit status tell one story.

#include <algorithm>

#include "tests/cli/program.hpp"
#include "tests/support/logs.hpp"
#include "tests/support/noise.hpp"

namespace backlash::cli {
namespace {

class Verdicts : public Program {
protected:
    std::string random_log() {
        const std::size_t rows = pick({2, 3, 5, 7, 9, 14, 30, 80, 400});
        std::vector<std::string> titles{"forward_ms", "update_ms", "data_ms", "samples_per_second",
                                        "batch_size"};
        std::ranges::shuffle(titles.begin(), titles.end() - 1, random_);
        titles.resize(pick({1, 1, 2, 3, 5}));
        std::vector<Series> columns;
        columns.reserve(titles.size());
        for (const std::string& title : titles) {
            columns.push_back(random_column(rows, title == "data_ms" ? 0.05 : 20));
        }
        const int digits = pick({0, 2, 4, 4});
        return "step," + join(titles, ",") + "\n" + lines_for(static_cast<int>(rows), [&](int row) {
                   std::string line = std::to_string(row);
                   for (const Series& column : columns) {
                       line += fmt::format(",{:.{}f}", 1 + column[row - 1], digits);
                   }
                   return line;
               });
    }

private:
    template <class Value>
    Value pick(std::initializer_list<Value> choices) {
        return std::data(choices)[random_() % choices.size()];
    }

    Series random_column(std::size_t rows, double usual) {
        const double size = pick({0.5, 1.04, 1.15, 1.5, 4.0, 30.0});
        const double at = pick({0.2, 0.5, 0.9, 0.97});
        const auto shape = pick<Curve>({flat, flat, [=](double x) { return x < at ? 1 : size; },
                                        [=](double x) { return 1 + (size - 1) * x; },
                                        [=](double x) { return x > at / 2 && x < at ? size : 1; },
                                        [=](double x) { return 1 + (size - 1) * std::fmod(6 * x, 1); }});
        const double warmup = pick({0.0, 0.01, 0.1, 0.3});
        const double noise = pick({0.0, 0.01, 0.05, 0.4});
        const double correlation = pick({0.0, 0.9});
        return noisy([=](double x) { return usual * shape(x) * (x < warmup ? 5 : 1); }, rows, noise,
                     correlation, static_cast<unsigned>(random_()));
    }

    std::mt19937 random_{1};
};

bool is_whole(const std::string& sentence) {
    const auto has_as_many = [&](char opening, char closing) {
        return std::ranges::count(sentence, opening) == std::ranges::count(sentence, closing);
    };
    return has_as_many('[', ']') && has_as_many('(', ')') && !contains(sentence, "nan") &&
           !contains(sentence, "inf");
}

/// A row that became slower says so, or why that is no drift; one that did not may give a bound.
void expect_sound_row(const nlohmann::json& row) {
    const bool has_slowed = (row["shape"] == "step" || row["shape"] == "ramp") && row["ratio"] > 1;
    EXPECT_TRUE(has_slowed || row["verdict"] == "none" || row["verdict"] == "unsure") << row;
    EXPECT_EQ(row.contains("none_above"), row["verdict"] == "none") << row;
    EXPECT_FALSE(has_slowed && row.contains("none_above")) << row;
    EXPECT_LE(row.value("high", 1.0) / row.value("low", 1.0), 4.001) << row;
    if (row["shape"] == "steady" && row.contains("none_above")) {
        EXPECT_LE(row.value("high", 1.0), row["none_above"].get<double>() * 1.001) << row;
    }
}

void expect_bound_of_the_table(const std::string& headline, const nlohmann::json& rows) {
    const double claimed = 1 + std::stod(headline.substr(headline.find("none above ") + 11)) / 100;
    for (const auto& row : rows) {
        if (!contains(headline.substr(0, headline.find(':')), "'" + row["name"].get<std::string>() + "'")) {
            continue;
        }
        EXPECT_LE(row.at("none_above"), claimed + 1e-3) << headline;
    }
}

TEST_F(Verdicts, OfTheHeadlineTheTableAndTheStatusNeverDisagree) {
    Named<int> told;
    for (int trial = 0; trial < 250; ++trial) {
        folder.write("job.csv", random_log());
        SCOPED_TRACE(contents("job.csv"));
        const Outcome outcome = shell("backlash explain job.csv --record /dev/null --format json");
        ASSERT_LE(outcome.status, 1) << outcome.err;
        const nlohmann::json report = outcome.json();
        const std::string headline = report["summary"];
        const auto& rows = report["series"];
        const auto& findings = report["findings"];
        std::ranges::for_each(rows, expect_sound_row);
        EXPECT_TRUE(is_whole(headline)) << headline;
        for (const auto& finding : findings) EXPECT_TRUE(is_whole(finding["summary"])) << finding;

        const bool has_drift =
            std::ranges::any_of(findings, [](const auto& one) { return one["kind"] == "drift"; });
        EXPECT_EQ(outcome.status == 1, has_drift) << headline;
        EXPECT_EQ(headline.starts_with("Drift: "), has_drift) << headline;
        EXPECT_EQ(std::ranges::any_of(rows, [](const auto& row) { return row["verdict"] == "slower"; }),
                  has_drift)
            << headline;
        EXPECT_EQ(contains(lowered(headline), "could not tell: "),
                  !has_drift && std::ranges::any_of(report["unresolved"],
                                                    [](const auto& one) { return one["pass"] == "step"; }))
            << headline;
        if (has_drift) {
            EXPECT_TRUE(std::ranges::any_of(
                rows, [&](const auto& row) { return row.value("ratio", 0.0) == findings[0]["ratio"]; }));
        }
        if (headline.starts_with("No drift")) expect_bound_of_the_table(headline, rows);
        ++told[headline.substr(0, 2)];
    }
    for (const char* start : {"Dr", "Co", "No"}) EXPECT_GT(told[start], 25) << start;
}

}  // namespace
}  // namespace backlash::cli
