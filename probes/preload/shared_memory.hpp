#pragma once

#include <string>

#include "base/segment.hpp"

namespace backlash::probes {

/// backlash's side of a `Board` or a `Mailbox`. Throws MeasurementError if it cannot be made.
template <class Content>
class SharedMemory {
public:
    SharedMemory() { content().magic = Content::expected_magic; }

    /// For the variable by which the probe finds it.
    std::string name() const { return std::to_string(segment_.id()); }
    Content& content() const { return *reinterpret_cast<Content*>(segment_.bytes().data()); }

private:
    base::Segment segment_ = base::Segment::of_size(sizeof(Content));
};

}  // namespace backlash::probes
