#include "kernels/tensor.hpp"

#include <algorithm>
#include <cstring>

#include "base/fingerprint.hpp"

namespace backlash::kernels {
namespace {

MemoryDesc plain_f32(const Tensor& tensor) {
    return laid_out(tensor.dims(), DataType::f32, Layout::nchw);
}

std::size_t length_of(const Tensor& tensor) {
    return static_cast<std::size_t>(element_count(tensor.dims()));
}

void copy(dnnl::memory from, dnnl::memory to) {
    dnnl::reorder(from, to).execute(stream(), from, to);
    stream().wait();
}

}  // namespace

std::span<float> Tensor::floats() const {
    return {static_cast<float*>(memory.get_data_handle()), desc().get_size() / sizeof(float)};
}

Tensor Tensor::viewed_as(const MemoryDesc& other) const {
    return {name, dnnl::memory(other, engine(), memory.get_data_handle())};
}

Tensor Tensor::part(const Dims& sizes, const Dims& offsets) const {
    return viewed_as(desc().submemory_desc(sizes, offsets));
}

void fill(const Tensor& tensor, ValueRange range) {
    const bool is_plain = tensor.desc() == plain_f32(tensor);
    const dnnl::memory plain = is_plain ? tensor.memory : dnnl::memory(plain_f32(tensor), engine());
    const std::span values(static_cast<float*>(plain.get_data_handle()), length_of(tensor));
    const std::uint64_t seed = fingerprint(tensor.name);
#pragma omp parallel for
    for (std::size_t i = 0; i < values.size(); ++i) {
        const float uniform = static_cast<float>(scramble(seed + i) >> 40) * 0x1p-24F;
        values[i] = range.low + (range.high - range.low) * uniform;
    }
    if (!is_plain) copy(plain, tensor.memory);
}

void clear(const Tensor& tensor) {
    constexpr std::size_t chunk = 1 << 16;
    auto* const bytes = static_cast<char*>(tensor.memory.get_data_handle());
    const std::size_t size = tensor.desc().get_size();
    // In parallel also for the sake of NUMA: a page goes to the node that touches it first.
#pragma omp parallel for
    for (std::size_t start = 0; start < size; start += chunk) {
        std::memset(bytes + start, 0, std::min(chunk, size - start));
    }
}

std::vector<float> read_values(const Tensor& tensor) {
    std::vector<float> values(length_of(tensor));
    copy(tensor.memory, dnnl::memory(plain_f32(tensor), engine(), values.data()));
    return values;
}

}  // namespace backlash::kernels
