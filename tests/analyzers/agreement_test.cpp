// One rule makes a suspect, and no report's causes contradict each other.

#include <set>

#include "analyzers/drift/causes/causes.hpp"
#include "analyzers/drift/memory_finding.hpp"
#include "analyzers/drift/soak/soaked_job.hpp"
#include "tests/analyzers/made_up_soak.hpp"
#include "tests/analyzers/made_up_watch.hpp"
#include "tests/support/scratch.hpp"

namespace backlash::analyzers {
namespace {

using CauseNames = std::set<std::string>;

CauseNames blamed_among(const std::vector<Cause>& causes, const CauseNames& names) {
    CauseNames blamed;
    for (const Cause& cause : causes) {
        if (cause.is_blamed() && names.contains(cause.cause)) blamed.insert(cause.cause);
    }
    return blamed;
}

const CauseNames holders_of_memory{"leak", "allocator"};
const CauseNames machines_causes{"contention", "quota", "frequency", "memory_pressure", "page_faults"};
const CauseNames jobs_causes{"affinity", "oversubscription", "primitive_creation", "denormals", "workload",
                             "leak",     "allocator"};

class Dice {
public:
    explicit Dice(unsigned seed) : random_(seed) {}
    double one_of(const Series& values) { return values[random_() % values.size()]; }

private:
    std::mt19937 random_;
};

/// Any mix of growing memory, stalls, waits, crowding and denormals.
Record any_watch(Dice dice) {
    const double used = dice.one_of({0, 0, 1e6, 1e8});
    const double unused = dice.one_of({0, 0, 1e6, 1e8});
    const double outside = dice.one_of({0, 0, 1e6});
    const double pressure = dice.one_of({0, 0, 0.2, 0.6});
    const double waiting = dice.one_of({0, 0, 0.3, 1});
    const double steal = dice.one_of({0, 0, 0, 0.5});
    const double cpus = dice.one_of({4, 4, 1});
    const double denormals = dice.one_of({0, 1});
    const auto change = [=](ProcessSample& sample) {
        const double in_use = 1e8 + used * sample.seconds;
        const double held = in_use + unused * sample.seconds;
        sample.allocator = {"glibc", in_use, held, held + outside * sample.seconds};
        sample.system = {.steal = 0, .memory_pressure = 0};
        if (sample.seconds < 50) return;
        sample.system = {.steal = steal, .memory_pressure = pressure};
        sample.waiting = waiting;
        sample.running = 2 - waiting;
        sample.crowd.cpus.resize(static_cast<std::size_t>(cpus));
        sample.met_denormals = denormals;
    };
    Record record = made_up_watch(dice.one_of({1.1, 1.5, 2, 10}), change, {}, 0);
    LoggedSeries second = *record.first<LoggedSeries>();
    const double slowdown = dice.one_of({1, 1.5, 30});
    for (std::size_t i = 0; i < second.labels.size(); ++i) {
        second.columns[0].values[i] = (i >= 50 ? slowdown : 1) * jitter(static_cast<int>(i) + 200);
    }
    second.columns[0].name = "other";
    LoggedColumn memory{.name = "rss", .quantity = Quantity::memory};
    for (const ProcessSample* sample : record.all<ProcessSample>()) {
        memory.values.push_back(*sample->allocator.resident_bytes);
    }
    second.columns.push_back(memory);
    record.entries.emplace_back(second);
    return record;
}

TEST(Agreement, NoWatchBlamesBothTheJobAndTheMachineOrTwoHoldersOfOneGrowth) {
    CauseNames seen_blamed;
    for (unsigned seed = 0; seed < 200; ++seed) {
        const Report report = analyse(any_watch(Dice(seed)));
        std::set<FindingKind> kinds_of_slowdown;
        CauseNames holders;
        for (const Finding& finding : report.findings) {
            holders.merge(blamed_among(finding.causes, holders_of_memory));
            if (!finding.ratio) continue;
            kinds_of_slowdown.insert(finding.kind);
            const bool is_jobs = finding.kind == FindingKind::drift;
            EXPECT_THAT(blamed_among(finding.causes, is_jobs ? machines_causes : jobs_causes), IsEmpty())
                << seed;
            for (const Cause& cause : finding.causes) {
                if (!cause.is_blamed()) continue;
                EXPECT_GE(cause.explains, negligible_share) << seed;
                seen_blamed.insert(cause.cause);
            }
        }
        EXPECT_LE(kinds_of_slowdown.size(), 1) << seed;
        EXPECT_LE(holders.size(), 1) << seed;
        EXPECT_LE(std::ranges::count(report.findings, FindingKind::memory, &Finding::kind), 1) << seed;
    }
    EXPECT_THAT(seen_blamed, testing::IsSupersetOf({"leak", "affinity", "contention", "memory_pressure"}));
    EXPECT_FALSE(seen_blamed.contains("denormals"));
}

TEST(Agreement, ASoakBlamesMemoryForItsTimeOnlyAsItDoesForItsGrowth) {
    constexpr double mebibyte = MadeUpSoak::mebibyte;
    CauseNames seen_blamed;
    for (unsigned seed = 0; seed < 60; ++seed) {
        Dice dice(seed);
        const double used = dice.one_of({0, 1});
        MadeUpSoak soak([&](TrainingSample& stretch, double age) {
            const double held = (100 + age) * mebibyte;
            stretch.allocator = {"glibc", (100 + used * age) * mebibyte, held, held};
            MadeUpSoak::slow_down(stretch, 1.5);
        });
        soak.tried(Intervention::restart, dice.one_of({1, 1.5}))
            .tried(Intervention::trim, dice.one_of({1, 1.5}));
        const auto holding = [&](double left) {
            return AllocatorState{"glibc", (100 + used * left) * mebibyte, (100 + left) * mebibyte,
                                  (100 + left) * mebibyte};
        };
        const double trimmed = dice.one_of({0, 40});
        const MemoryTrial release{holding(40), holding(trimmed), holding(dice.one_of({0, trimmed})),
                                  holding(0)};

        SoakedJob job(soak.record());
        job.outcomes.release = &release;
        const CauseNames for_time =
            blamed_among(judge_causes({job.symptoms, 1.5, &job.outcomes}), holders_of_memory);
        const auto growth = memory_finding(job.symptoms, &release, {});
        EXPECT_THAT(for_time, testing::IsSubsetOf(blamed_among(growth.value().causes, holders_of_memory)))
            << seed;
        seen_blamed.insert(for_time.begin(), for_time.end());
    }
    EXPECT_EQ(seen_blamed, holders_of_memory);
}

Status status_of_denormals(const Inquiry& inquiry) {
    return causes::denormals.judge(inquiry).status;
}

TEST(Suspects, CountedDenormalsMustHaveRisenByEnough) {
    const auto status = [](const std::string& column, Shift shift) {
        Symptoms symptoms;
        symptoms.shifts[std::string(denormals_in_log) + column] = shift;
        return status_of_denormals({symptoms, 1.5});
    };
    EXPECT_EQ(status("denormal_share", {0, 0.6}), Status::suspected);
    EXPECT_EQ(status("denormal_pct", {0, 60}), Status::suspected);
    EXPECT_EQ(status("denormals", {0, 400'000}), Status::suspected);
    EXPECT_EQ(status("denormals", {0, 14}), Status::not_measurable);
    EXPECT_EQ(status("denormal_share", {0, 0.001}), Status::not_measurable);
    EXPECT_EQ(status("denormal_share", {0.55, 0.6}), Status::not_measurable);
    EXPECT_EQ(status("denormal_share", {0, 0}), Status::ruled_out);
}

TEST(Suspects, AnExperimentThatTakesBackLittleConfirmsNothing) {
    MadeUpSoak soak([](TrainingSample& stretch, double) { stretch.denormals["first_moment"] = 0.7; });
    const SoakedJob job(soak.tried(Intervention::flush, 1.1).record());
    EXPECT_EQ(status_of_denormals({job.symptoms, 1.15, &job.outcomes}), Status::confirmed);
    EXPECT_EQ(status_of_denormals({job.symptoms, 10, &job.outcomes}), Status::ruled_out);
}

}  // namespace

}  // namespace backlash::analyzers
