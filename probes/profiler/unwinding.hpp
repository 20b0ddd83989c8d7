#pragma once

#include "probes/profiler/address_space.hpp"
#include "probes/profiler/stack_sample.hpp"

namespace backlash::probes {

/// The innermost first, as far as the copy of the stack reaches, and without the first frame in `outer` and
/// all beyond it. A caller's address is within its call.
std::vector<CodeAddress> unwind(const StackSample& sample, AddressSpace& space, const CodeFile* outer);

}  // namespace backlash::probes
