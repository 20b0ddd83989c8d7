#pragma once

#include "base/errors.hpp"
#include "base/line_channel.hpp"
#include "experiments/process/process.hpp"
#include "records/samples/protocol.hpp"

namespace backlash::experiments {

/// A worker that is still computing, but past the time that it was given.
class Overdue : public MeasurementError {
public:
    using MeasurementError::MeasurementError;
};

/// The launcher's side of the worker protocol. Any call throws MeasurementError if the worker crashes, hangs
/// or reports an error, and Interrupted if the user asks to stop.
class Worker {
public:
    explicit Worker(Command command);

    const Hello& hello() const { return hello_; }
    Process& process() { return process_; }

    /// How long any one request may take.
    void set_patience(double ms) { patience_ms_ = ms; }
    double patience_ms() const { return patience_ms_; }

    /// Throws Unsupported if the worker skips the case.
    Named<PassPlan> prepare(const std::string& id);
    Named<double> first_run();
    std::vector<double> time(const std::string& pass, int repeats);
    Outputs digest();
    ProbeReading probe(const std::optional<std::string>& pass, int repeats);
    Named<std::vector<std::string>> later_implementations();

    Named<std::vector<std::string>> cases();

    JobPlan train(const Job& job);
    TrainingSample steps(const request::Steps& limits);
    void save(const std::string& file);
    TurnSample resume(const request::Resume& request);
    AllocatorState release(const request::Release& request);
    std::optional<double> evaluate(const std::string& file);
    void plant(const request::Plant& request);

private:
    Worker(Command command, std::pair<FileHandle, FileHandle> sockets);

    Reply ask(const Request& request);
    std::string await_line();

    LineChannel channel_;
    Process process_;
    double patience_ms_ = 60'000;
    Hello hello_;
};

}  // namespace backlash::experiments
