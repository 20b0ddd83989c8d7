#pragma once

#include "readers/reading.hpp"
#include "readers/text/text_stream.hpp"

namespace backlash::readers {

/// torch.profiler's trace, of which `start` has been taken from the stream: its steps as a series with their
/// phases, and its operators as cases. --column names another event that marks a step.
Reading read_chrome_trace(std::string_view start, TextStream& stream, const ReadOptions& options);

}  // namespace backlash::readers
