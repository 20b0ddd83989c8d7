#include <gmock/gmock.h>

#include "analyzers/analysis.hpp"
#include "base/errors.hpp"
#include "reports/wording/wording.hpp"

namespace backlash::analyzers {
namespace {

/// A job whose step takes 100 ms, in stretches of ten.
class MadeUpProfile {
public:
    std::vector<double> phase_ms{2, 30, 58, 8, 2};

    void layer(const char* path, double forward_ms, double backward_ms, double bytes = 0) {
        layers_.push_back({.number = static_cast<int>(layers_.size()),
                           .model = "Net",
                           .path = path,
                           .class_ = "Conv2d",
                           .flops = 1e9,
                           .bytes = bytes});
        layer_ms_.insert(layer_ms_.end(), {forward_ms, backward_ms});
    }

    void stack(const std::vector<Frame>& frames, SampleKind kind, double ms_in_a_step) {
        for (const Frame& frame : frames) {
            names_.parents.push_back(std::exchange(kind.node, static_cast<int>(names_.frames.size())));
            names_.node_frames.push_back(kind.node);
            names_.frames.push_back(frame);
        }
        names_.kinds.push_back(kind);
        kind_ms_.push_back(10 * ms_in_a_step);
    }

    ProfileStretch stretch(ProfileStage stage = ProfileStage::measured, double slowdown = 1) const {
        ProfileStretch made{.ms = 1000 * slowdown,
                            .stage = stage,
                            .source = StepSource::optimizer,
                            .ranks = {{0, 10, 10, 1000 * slowdown}},
                            .samples = 200,
                            .kind_ms = kind_ms_};
        for (const double ms : phase_ms) made.ranks[0].phase_ms.push_back(10 * slowdown * ms);
        if (!layers_.empty()) made.ranks[0].layer_ms = {layer_ms_};
        while (made.kinds.size() < kind_ms_.size()) made.kinds.push_back(static_cast<int>(made.kinds.size()));
        return made;
    }

    Report report(const std::vector<ProfileStretch>& others = {}) const {
        Record record{{Header{.command = "profile"}, ProfilePlan{}, names_}};
        record.entries.insert(record.entries.end(), layers_.begin(), layers_.end());
        record.entries.insert(record.entries.end(), others.begin(), others.end());
        record.entries.insert(record.entries.end(), 10, stretch());
        record.entries.emplace_back(
            ProfileEnding{.has_python = true, .torch = "2", .times_layers = true, .batches_in_epoch = 600});
        record.entries.emplace_back(End{});
        return analyse(record);
    }

private:
    ProfileNames names_;
    std::vector<JobLayer> layers_;
    std::vector<double> layer_ms_;
    std::vector<double> kind_ms_;
};

Frame python(const char* function, const char* file, int line) {
    return {.kind = FrameKind::python, .function = function, .file = file, .line = line};
}

SampleKind of_main_thread(Phase phase, SampleKind::State state = SampleKind::State::busy) {
    return {.state = state, .rank = 0, .is_main = true, .phase = phase};
}

const Frame torch_kernel{FrameKind::native, "at::native::add", "libtorch_cpu.so"};

TEST(Profile, WarmUpAndEvaluationAreLeftOutOfTheStep) {
    MadeUpProfile made;
    made.layer("conv", 10, 20);
    ProfileStretch evaluation = made.stretch(ProfileStage::measured, 10);
    evaluation.evaluates = true;
    const Report report = made.report({made.stretch(ProfileStage::warmup, 3), evaluation});
    const ProfileReport& profile = report.as<ProfileResult>()->profile;
    EXPECT_EQ(profile.steps, 100);
    EXPECT_DOUBLE_EQ(profile.step_ms.value(), 100);
    EXPECT_DOUBLE_EQ(profile.phase_shares->at("backward"), 0.58);
    EXPECT_DOUBLE_EQ(profile.evaluation_share.value(), 0.5);
    EXPECT_DOUBLE_EQ(profile.epoch_seconds.value(), 60);
    EXPECT_DOUBLE_EQ(profile.gflops.value(), 10);
}

TEST(Profile, GapsAreNamedByLayerAndRankedByTheirShareOfTheStep) {
    MadeUpProfile made;
    made.layer("small", 0.2, 5);
    made.layer("healthy", 10, 25);
    made.layer("large", 2, 24);
    made.layer("tiny", 0.005, 0.2);
    made.layer("view", 0.01, 2, 5e6);
    const Report report = made.report();
    ASSERT_EQ(report.findings.size(), 2);
    EXPECT_EQ(report.findings[0].layer, "large");
    EXPECT_DOUBLE_EQ(report.findings[0].lost_share.value(), 0.2);
    EXPECT_EQ(report.findings[1].layer, "small");
}

TEST(Profile, AHotspotIsTheUsersInnermostLineAndNeverTheModelsOwnWork) {
    MadeUpProfile made;
    made.stack({python("main", "/job/train.py", 9), python("log", "/job/train.py", 3),
                python("dumps", "/usr/lib/python3.11/json/__init__.py", 231)},
               of_main_thread(Phase::other), 30);
    made.stack({python("main", "/job/train.py", 7), torch_kernel}, of_main_thread(Phase::forward), 70);
    const Report report = made.report();
    ASSERT_EQ(report.findings.size(), 1);
    EXPECT_EQ(reports::in_words(report.findings[0].where.at(0)), "log (train.py:3)");
    EXPECT_DOUBLE_EQ(report.findings[0].lost_share.value(), 0.3);
}

TEST(Profile, AWaitForTheLoaderNamesTheLoopAndTheWorkersLine) {
    MadeUpProfile made;
    made.phase_ms = {60, 10, 20, 5, 5};
    made.stack({python("main", "/job/train.py", 6)}, of_main_thread(Phase::data, SampleKind::State::waiting),
               60);
    made.stack({python("fetch", "/site-packages/torch/utils/data/_utils/fetch.py", 52),
                python("decode", "/job/data.py", 4)},
               {.is_main = true}, 90);
    const Report report = made.report();
    ASSERT_EQ(report.findings.size(), 1);
    ASSERT_EQ(report.findings[0].where.size(), 2);
    EXPECT_EQ(reports::in_words(report.findings[0].where[0]), "main (train.py:6)");
    EXPECT_EQ(reports::in_words(report.findings[0].where[1]), "decode (data.py:4)");
}

TEST(Profile, ASampleOfNoStackIsADamagedRecord) {
    const MadeUpProfile made;
    ProfileStretch stretch = made.stretch();
    stretch.kinds = {7};
    stretch.kind_ms = {1};
    EXPECT_THROW(made.report({stretch}), InputError);
}

}  // namespace
}  // namespace backlash::analyzers
