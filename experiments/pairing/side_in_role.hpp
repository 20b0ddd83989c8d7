#pragma once

#include <memory>

#include "base/errors.hpp"
#include "experiments/sides/side.hpp"

namespace backlash::experiments {

class SideFailure : public MeasurementError {
public:
    SideFailure(std::string_view role, const MeasurementError& error)
        : MeasurementError("on the {} side, {}", role, error.what()), is_of_base(role == "base") {}

    bool is_of_base;
};

/// Says which side an error came from.
template <class Action>
auto on_side(const char* role, const Action& action) {
    try {
        return action();
    } catch (const Unsupported& reason) {
        throw Unsupported("the {} side skips it: {}", role, reason.what());
    } catch (const JobEnded& end) {
        throw JobEnded("on the {} side, {}", role, end.what());
    } catch (const MeasurementError& error) {
        throw SideFailure(role, error);
    }
}

/// The base or the new side of a pair.
template <class Kind>
struct SideInRole : Side {
    explicit SideInRole(const char* name) : role(name) {}

    std::vector<TurnSample> take_turn(const std::string& pass, int repeats) override {
        return on_side(role, [&] { return side->take_turn(pass, repeats); });
    }

    Process* next_process() override { return side->next_process(); }

    const char* role;
    std::unique_ptr<Kind> side;
};

}  // namespace backlash::experiments
