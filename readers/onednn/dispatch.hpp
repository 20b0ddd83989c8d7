#pragma once

#include <string_view>
#include <vector>

#include "records/samples/entries.hpp"

namespace backlash::readers {

/// From a worker's output under ONEDNN_VERBOSE=dispatch: for each pass, the most telling reason why oneDNN
/// passed over an implementation. oneDNN gives reasons from 3.2 on.
std::vector<Rejection> read_rejections(std::string_view output, const Named<PassPlan>& plan);

}  // namespace backlash::readers
