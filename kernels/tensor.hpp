#pragma once

#include <span>

#include "cases/primitives/primitive.hpp"
#include "kernels/onednn.hpp"

namespace backlash::kernels {

/// A named handle to memory; copies share the data.
struct Tensor {
    std::string name;
    Memory memory;

    const MemoryDesc& desc() const { return memory.desc(); }
    Dims dims() const { return desc().dims(); }
    DataType type() const { return desc().type(); }
    /// All its memory, padding included, for a tensor in f32.
    std::span<float> floats() const;

    /// The same bytes, described otherwise. It does not own them.
    Tensor viewed_as(const MemoryDesc& other) const;
    Tensor part(const Dims& sizes, const Dims& offsets) const;
};

/// Gives what copies one into the other.
std::function<void()> copier(const Tensor& from, const Tensor& to, const Attributes& attributes = {});

/// Uniform values that depend only on the tensor's name and each element's logical position, so that every
/// layout and library version gets the same problem.
void fill(const Tensor& tensor, ValueRange range);
/// The first of those values.
std::vector<float> values_for(const std::string& name, std::size_t count, ValueRange range);
void clear(const Tensor& tensor);

/// The values in logical, row-major order.
std::vector<float> read_values(const Tensor& tensor);

}  // namespace backlash::kernels
