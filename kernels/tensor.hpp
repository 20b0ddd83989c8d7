#pragma once

#include <span>

#include "kernels/onednn.hpp"

namespace backlash::kernels {

/// A named handle to memory; copies share the data.
struct Tensor {
    std::string name;
    dnnl::memory memory;

    MemoryDesc desc() const { return memory.get_desc(); }
    Dims dims() const { return dims_of(desc()); }
    DataType type() const { return type_of(desc()); }
    /// All its memory, padding included, for a tensor in f32.
    std::span<float> floats() const;

    /// The same bytes, described otherwise. It does not own them.
    Tensor viewed_as(const MemoryDesc& other) const;
    Tensor part(const Dims& sizes, const Dims& offsets) const;
};

struct ValueRange {
    float low = -1;
    float high = 1;
};

/// Uniform values that depend only on the tensor's name and each element's logical position, so that every
/// layout and library version gets the same problem.
void fill(const Tensor& tensor, ValueRange range);
void clear(const Tensor& tensor);

/// The values in logical, row-major order.
std::vector<float> read_values(const Tensor& tensor);

}  // namespace backlash::kernels
