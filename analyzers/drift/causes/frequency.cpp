#include "analyzers/drift/causes/causes.hpp"

namespace backlash::analyzers::causes {
namespace {

Sign sign_of_frequency(const Inquiry& inquiry) {
    const Named<Shift>& shifts = inquiry.symptoms.shifts;
    Sign sign = inquiry.by_signal({"megahertz", "the clock in MHz", Unit::number}, true);
    if (const Shift* clock = shifts.find("megahertz")) {
        return sign.costing(clock->early > 0 ? 1 - clock->late / clock->early : 0);
    }
    // A slower clock would slow the control kernel, though other things do that too.
    if (const Shift* control = shifts.find("arithmetic_control_ms")) {
        sign.course = Sign::Course::moved;
        sign.evidence.emplace_back(
            seen::Moved{"the arithmetic control's time in ms", Unit::number, *control});
        sign.most_cost = 1 - control->early / control->late;
    }
    return sign;
}

}  // namespace

const DriftCause frequency{.name = "frequency",
                           .owner = Owner::machine,
                           .sign = sign_of_frequency,
                           .fix = "check the cooling, the power limit and the governor"};

}  // namespace backlash::analyzers::causes
