#include "analyzers/drift/causes/causes.hpp"

namespace backlash::analyzers::causes {
namespace {

Cause judge_frequency(const Inquiry& inquiry) {
    const Named<Shift>& shifts = inquiry.symptoms.shifts;
    const auto explains = [&](double slower) {
        return share_of(inquiry.slowdown, slower) >= negligible_share;
    };
    const Shift* clock = shifts.find("megahertz");
    Cause cause = inquiry.by_signal({"megahertz", "the clock in MHz", Unit::number},
                                    clock != nullptr && explains(clock->early / clock->late));
    // A slower clock would slow the control kernel, though other things do that too.
    if (const Shift* control = shifts.find("arithmetic_control_ms"); control != nullptr && clock == nullptr) {
        cause.evidence.emplace_back(
            seen::Moved{"the arithmetic control's time in ms", Unit::number, *control});
        if (!explains(control->late / control->early)) cause.status = Status::ruled_out;
    }
    return cause;
}

}  // namespace

const DriftCause frequency{.name = "frequency",
                           .owner = Owner::machine,
                           .judge = judge_frequency,
                           .fix = "check the cooling, the power limit and the governor"};

}  // namespace backlash::analyzers::causes
