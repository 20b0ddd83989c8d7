#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "readers/text/text_stream.hpp"

namespace backlash::readers {

/// Something that took time on a thread. Texts go by their place in `TraceEvents::texts`.
struct TraceSpan {
    double start_ms = 0;
    double end_ms = 0;
    std::uint32_t name = 0;
    std::uint32_t shapes = 0;
    std::uint32_t process = 0;
    std::uint32_t thread = 0;
};

struct TraceEvents {
    std::vector<TraceSpan> spans;  // without those of Python's functions and of a GPU
    std::vector<std::string> texts;
    std::int64_t events = 0;
    bool has_gpu = false;
};

/// Streams Chrome's trace format, of which `start` has been taken from the stream. Throws InputError if it is
/// not whole.
TraceEvents read_trace_events(std::string_view start, TextStream& stream);

}  // namespace backlash::readers
