#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "cases/case.hpp"
#include "records/samples/protocol.hpp"

namespace backlash::kernels {

/// Something that can be timed: a pass, the reorders of one, or the whole step.
struct Routine {
    std::vector<std::function<void()>> untimed;  // needed before every execution
    std::vector<std::function<void()>> timed;

    void prepare() const;
    void execute() const;
    /// Prepares and executes once, and gives the milliseconds of the latter.
    double time() const;
};

class Surroundings;

/// The passes of one case, ready to run: its tensors, primitives and reorders.
class Step {
public:
    /// Throws Unsupported if the library cannot run the case, or it does not fit in memory.
    explicit Step(const Case& layer, Surroundings* surroundings = nullptr);
    ~Step();

    Named<PassPlan> plan() const;
    /// Runs the step once, and gives each pass's time. Call it before anything is timed: it is what brings
    /// every tensor into the layouts that the passes read.
    Named<double> first_run();
    /// Throws InputError for a name that is no pass, `timed::reorders_of` one, or `timed::step`.
    Routine routine(const std::string& name) const;
    /// A pass as a network runs it: with its reorders, after the passes before it.
    Routine whole_pass(const std::string& name) const;

    /// Gives the results of a first run, whatever has run since.
    void run_from_the_start();
    /// The same, with a sketch of each result.
    Outputs digest();
    Named<std::vector<std::string>> later_implementations();

    /// The inputs and results by name, in logical order. A gradient's name is `diff_` and its tensor's.
    Named<std::vector<float>> inputs() const;
    Named<std::vector<float>> results() const;

    struct Parts;

private:
    std::unique_ptr<Parts> parts_;
    bool has_set_flushing_ = false;
};

}  // namespace backlash::kernels
