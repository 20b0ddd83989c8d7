#pragma once

#include "base/errors.hpp"
#include "base/line_channel.hpp"
#include "experiments/sides/side.hpp"

namespace backlash::experiments {

/// A clock too coarse for the work reads 0, which no ratio can take.
inline constexpr double shortest_ms = 1e-6;

/// A worker that is still computing, but past the time that it was given.
class Overdue : public MeasurementError {
public:
    using MeasurementError::MeasurementError;
};

/// The launcher's end of the worker protocol. Any call throws MeasurementError if the worker crashes, hangs
/// or reports an error, and Interrupted if the user asks to stop.
class Worker : public Side {
public:
    explicit Worker(Command command);

    const Hello& hello() const { return hello_; }
    Process& process() { return process_; }

    /// How long any one request may take.
    void set_patience(double ms) { patience_ms_ = ms; }
    double patience_ms() const { return patience_ms_; }

    /// Gives the request's answer, or the whole reply if it needs none.
    template <class Asked>
    auto ask(const Asked& request) {
        Reply reply = exchange(request);
        if constexpr (requires { Asked::answer; }) {
            const auto& [member, key] = Asked::answer;
            if (!(reply.*member)) {
                throw MeasurementError(std::string("the worker's reply lacks '") + key + "'");
            }
            return std::move(*(reply.*member));
        } else {
            return reply;
        }
    }

    /// Throws Unsupported if the worker skips the case.
    void prepare(const std::string& id) { plan_ = ask(request::Prepare{id}); }

    std::vector<TurnSample> take_turn(const std::string& pass, int repeats) override;
    Process* next_process() override { return &process_; }
    Named<PassPlan> plan() const override { return plan_; }
    Named<double> first_run() override { return ask(request::FirstRun{}); }
    Outputs digest() override { return ask(request::Digest{}); }
    std::optional<ProbeReading> probe(const std::string& pass, int repeats) override {
        return ask(request::Probe{pass, repeats});
    }
    std::optional<AllocatorState> memory() override { return memory_with(signals()); }

    /// None from a worker that does not offer them.
    WorkerSignals signals() { return hello_.signals == true ? ask(request::Signals{}) : WorkerSignals{}; }
    AllocatorState memory_with(const WorkerSignals& signals) const;

private:
    Worker(Command command, std::pair<FileHandle, FileHandle> sockets);

    Reply exchange(const Request& request);
    std::string await_line();

    LineChannel channel_;
    Process process_;
    double patience_ms_ = 60'000;
    Hello hello_;
    Named<PassPlan> plan_;
};

}  // namespace backlash::experiments
