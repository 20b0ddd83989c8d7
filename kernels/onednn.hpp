#pragma once

// The library, and tensors in the layouts that cases name.

#include "kernels/adapter/adapter.hpp"
#include "records/samples/machine.hpp"

namespace backlash::kernels {

/// Throws MeasurementError unless the library is threaded with OpenMP.
Library loaded_library();

/// Throws Unsupported where the library has no arithmetic in that type on this CPU.
void require_data_type(DataType type);

/// A tensor of any rank in a layout; `any` leaves the choice to a primitive.
MemoryDesc laid_out(const Dims& dims, DataType type, Layout layout);
/// A dense tensor whose axes lie in memory in this order, outermost first.
MemoryDesc with_axis_order(const Dims& dims, DataType type, const std::vector<std::size_t>& order);
/// The order of the axes in nchw or nhwc.
std::vector<std::size_t> axis_order(std::size_t rank, Layout layout);

/// "nchw", "nChw16c" and so on; "other" for a layout that cases cannot name.
std::string layout_name(const MemoryDesc& desc);

/// The same, and the gradient of each in the same layout.
Operands with_gradients(Operands operands);

}  // namespace backlash::kernels
