#include "readers/onednn/logged_suite.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "readers/suites/suite.hpp"

namespace backlash::readers {

std::string suite_from(const Reading& reading) {
    std::vector<PlannedCase> cases;
    std::int64_t divisor = 0;
    for (const LoggedCase& logged : reading.cases) {
        PlannedCase planned{.id = logged.id, .repeats = 0, .parsed = logged.parsed};
        for (const auto& [name, pass] : logged.passes) {
            planned.repeats =
                std::max({planned.repeats, pass.executions, std::int64_t{pass.ms.empty() ? 0 : 1}});
        }
        if (planned.repeats == 0) continue;
        planned.skipped = words(logged.id).size() == 1 ? obstacle_to(logged.id) : "backlash has no such case";
        if (!planned.skipped) divisor = std::gcd(divisor, planned.repeats);
        cases.push_back(std::move(planned));
    }
    if (divisor == 0) {
        throw InputError(reading.source.name +
                         " has no problem that backlash can run, so there is no suite to write");
    }
    for (PlannedCase& planned : cases) planned.repeats /= divisor;
    return fmt::format("{}{}. Each ran {} times its repeat count.\n{}", emitted_suite_start,
                       printable(reading.source.name), divisor, to_suite(cases));
}

Reading primitives_of_model(const Record& record) {
    Reading reading{{.name = "the model"}};
    std::set<int> numbers;
    for (const JobLayer* layer : record.all<JobLayer>()) {
        if (!numbers.insert(layer->number).second) continue;
        for (const LoggedCase& primitive : layer->primitives) {
            const auto known = std::ranges::find(reading.cases, primitive.id, &LoggedCase::id);
            if (known == reading.cases.end()) {
                reading.cases.push_back(primitive);
                continue;
            }
            for (const auto& [name, pass] : primitive.passes) {
                known->passes[name].executions += pass.executions;
            }
        }
    }
    return reading;
}

}  // namespace backlash::readers
