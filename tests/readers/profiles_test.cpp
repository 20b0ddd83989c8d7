#include <functional>

#include "tests/readers/reading.hpp"

namespace backlash::readers {
namespace {

std::string profiler_row(const std::string& name, double self_ms, double total_ms, int calls,
                         const std::string& memory = "", const std::string& shapes = "") {
    return fmt::format("{:>45}  1.00%  {:.3f}ms  2.00%  {:.3f}s  {:.3f}us  {}  {}  {}\n", name, self_ms,
                       total_ms / 1000, 1000 * total_ms / calls, memory, calls, shapes);
}

std::string profiler_table(const std::string& rows) {
    const std::string rule = "------------  ------------  ------------\n";
    return rule +
           "   Name    Self CPU %      Self CPU   CPU total %     CPU total  CPU time avg    # of Calls\n" +
           rule + rows + rule + "Self CPU time total: 1.000s\n";
}

/// The forward and backward time of one call, by the operator.
Named<std::vector<double>> pairs_in(const Reading& reading) {
    Named<std::vector<double>> pairs;
    for (const LoggedCase& layer : reading.cases) {
        const LoggedPass* backward = layer.passes.find("bwd");
        if (backward != nullptr && backward->executions > 0) {
            pairs[layer.id] = {layer.passes.at("fwd").ms.back(), backward->ms.back()};
        }
    }
    return pairs;
}

TEST(ProfilerTable, NestedOperatorsAreOnePairOfTheOutermost) {
    const auto pairs = pairs_in(reading_of(profiler_table(
        profiler_row("autograd::engine::evaluate_function: ConvolutionBack...", 1, 610, 10) +
        profiler_row("ConvolutionBackward0", 1, 600, 10) +
        profiler_row("aten::convolution_backward", 400, 590, 10, "1.50 MB  -0 B") +
        profiler_row("aten::_slow_conv2d_backward", 190, 190, 4) +
        profiler_row("aten::_slow_conv2d_forward", 9, 9, 4) + profiler_row("aten::convolution", 1, 30, 10) +
        profiler_row("aten::mkldnn_convolution", 20, 20, 6))));
    ASSERT_THAT(pairs.names(), ElementsAre("aten::convolution"));
    EXPECT_THAT(pairs.at("aten::convolution"), are_near({3, 60}));
}

TEST(ProfilerTable, AForwardRowOfSomeOfTheCallsMeetsOnlyTheirBackwardTime) {
    const auto pairs =
        pairs_in(reading_of(profiler_table(profiler_row("aten::convolution_backward", 100, 900, 100) +
                                           profiler_row("aten::mkldnn_convolution", 50, 50, 10))));
    EXPECT_THAT(pairs.at("aten::convolution on oneDNN"), are_near({5, 10}));
}

TEST(ProfilerTable, ViewsSmallOperatorsAndSharedOnesAreNoPairs) {
    const Reading reading = reading_of(profiler_table(
        profiler_row("aten::mm", 500, 500, 30) + profiler_row("MmBackward0", 1, 330, 10) +
        profiler_row("aten::select_backward", 1, 100, 10) + profiler_row("aten::select", 1, 1, 10) +
        profiler_row("aten::native_batch_norm_backward", 20, 20, 10) +
        profiler_row("aten::batch_norm", 1, 1, 10)));
    EXPECT_THAT(pairs_in(reading).names(), IsEmpty());
    EXPECT_THAT(reading.source.readings.back(), HasSubstr("MmBackward0 could not be judged"));
}

TEST(ProfilerTable, ShapesPairLayersAndAJobsOwnLinesAreStillRead) {
    const Reading reading = reading_of(
        lines_for(9, [](int i) { return fmt::format("step {} time 0.5s", i); }) +
        profiler_table(
            profiler_row("aten::convolution_backward", 800, 800, 4, "",
                         "[[2, 8, 9, 9], [2, 8, 9, 9], [8, 1, 7, 7], [], []]") +
            profiler_row("aten::convolution", 1, 40, 4, "", "[[2, 3, 9, 9], [8, 3, 1, 1], [8], []]") +
            profiler_row("aten::convolution", 1, 8, 4, "", "[[2, 8, 9, 9], [8, 1, 7, 7], [8], []]")));
    EXPECT_EQ(reading.series.size(), 1);
    EXPECT_THAT(pairs_in(reading).at("aten::convolution 2x8x9x9 8x1x7x7"), are_near({2, 200}));
}

TEST(ProfilerTable, OfAGpuIsNotJudged) {
    EXPECT_THAT(*reading_of(profiler_table(profiler_row("aten::convolution_backward", 9, 9, 1,
                                                        "5.000ms  50.00%  5.000ms  5.000ms")))
                     .lack,
                HasSubstr("GPU"));
}

class TraceText {
public:
    explicit TraceText(bool has_both_ends) : has_both_ends_(has_both_ends) {}

    /// In ms. What `within` adds lies inside it.
    void add(
        const std::string& name, double start, double ms, const std::function<void()>& within = [] {}) {
        const auto event = [&](const char* phase, double at) {
            events += fmt::format(
                R"({{"name":"{}","ph":"{}","pid":7,"tid":"main","ts":{},"dur":{},"args":{{"name":"x","ts":1}}}},)",
                name, phase, 1000 * at, 1000 * ms);
        };
        event(has_both_ends_ ? "B" : "X", start);
        within();
        if (has_both_ends_) event("E", start + ms);
    }

    /// 10 ms forward, 40 backward and 20 in the optimizer.
    void add_work(double start) {
        add("aten::matmul", start, 10, [&] { add("aten::mm", start + 1, 8); });
        add("autograd::engine::evaluate_function: MmBackward0", start + 10, 40,
            [&] { add("MmBackward0", start + 11, 32, [&] { add("aten::mm", start + 12, 30); }); });
        add("Optimizer.step#SGD.step", start + 50, 20, [&] { add("aten::add_", start + 51, 18); });
    }

    std::string whole() const {
        return R"({"schemaVersion":1,"traceEvents":[)" + events + R"({"ph":"M","pid":7}]})";
    }

    std::string events;

private:
    bool has_both_ends_;
};

TEST(ChromeTrace, StepsHaveTheirPhasesAndOperatorsTheirPairs) {
    for (const bool has_both_ends : {false, true}) {
        TraceText trace(has_both_ends);
        for (int step = 0; step < 3; ++step) {
            trace.add(fmt::format("ProfilerStep#{}", step + 5), 100 * step, 80 + step,
                      [&] { trace.add_work(100 * step); });
        }
        trace.add("ProfilerStep#8", 300, 0.01);
        const Reading reading = reading_of(trace.whole());
        const LoggedSeries& series = reading.series.at(0);
        EXPECT_THAT(series.labels, ElementsAre(5, 6, 7));
        EXPECT_THAT(values_of(series, 0), are_near({80, 81, 82}));
        EXPECT_THAT(values_of(series, 1), are_near({10, 10, 10}));
        EXPECT_THAT(values_of(series, 2), are_near({40, 40, 40}));
        EXPECT_THAT(values_of(series, 3), are_near({20, 20, 20}));
        EXPECT_THAT(pairs_in(reading).at("aten::mm"), are_near({8, 32}));
    }
}

TEST(ChromeTrace, WithoutMarksTheOptimizerEndsAStepAlsoInAListWithoutItsEnd) {
    TraceText trace(false);
    constexpr int steps = 1000;  // more than one piece of the stream
    for (int step = 0; step < steps; ++step) trace.add_work(100 * step);
    const std::vector<double> ms = values_of(series_of("[" + trace.events));
    ASSERT_EQ(ms.size(), steps);
    EXPECT_THAT(std::vector(ms.begin() + 1, ms.end()), Each(DoubleNear(100, 1e-6)));
    EXPECT_THAT(message_of<InputError>([&] { reading_of(trace.whole().substr(0, 5000)); }),
                HasSubstr("cut short"));
}

TEST(ChromeTrace, OfAnotherProgramNeedsItsStepNamed) {
    TraceText trace(false);
    for (int step = 0; step < 3; ++step) trace.add("frame", 10 * step, 5 + step % 2);
    EXPECT_THAT(*reading_of(trace.whole()).lack, HasSubstr("--column"));
    EXPECT_THAT(values_of(series_of(trace.whole(), {.columns = {"frame"}})), are_near({5, 6, 5}));
}

}  // namespace

}  // namespace backlash::readers
