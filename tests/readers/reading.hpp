#pragma once

#include "base/errors.hpp"
#include "base/text.hpp"
#include "readers/input.hpp"
#include "tests/support/logs.hpp"
#include "tests/support/scratch.hpp"

namespace backlash::readers {

using testing::DoubleNear;
using testing::Each;
using testing::Pointwise;

inline Reading reading_of(const std::string& text, const ReadOptions& options = {}) {
    const ScratchFolder folder;
    return read_input(folder.write("log", text), options);
}

inline LoggedSeries series_of(const std::string& text, const ReadOptions& options = {}) {
    return reading_of(text, options).series.at(0);
}

/// Of one column, without the rows that have none.
inline std::vector<double> values_of(const LoggedSeries& series, std::size_t column = 0) {
    std::vector<double> values = series.columns.at(column).values;
    std::erase_if(values, [](double value) { return std::isnan(value); });
    return values;
}

inline auto are_near(const std::vector<double>& values) {
    return Pointwise(DoubleNear(1e-6), values);
}

}  // namespace backlash::readers
