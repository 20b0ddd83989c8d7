#include "kernels/tensor.hpp"

#include <algorithm>
#include <cmath>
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

void generate(std::span<float> values, const std::string& name, ValueRange range) {
    const std::uint64_t seed = fingerprint(name);
#pragma omp parallel for
    for (std::size_t i = 0; i < values.size(); ++i) {
        const float uniform = static_cast<float>(scramble(seed + i) >> 40) * 0x1p-24F;
        const float value = range.low + (range.high - range.low) * uniform;
        values[i] = range.step > 0 ? range.step * std::round(value / range.step) : value;
    }
}

}  // namespace

std::span<float> Tensor::floats() const {
    return {static_cast<float*>(memory.data()), desc().bytes() / sizeof(float)};
}

Tensor Tensor::viewed_as(const MemoryDesc& other) const {
    return {name, Memory(other, memory.data())};
}

Tensor Tensor::part(const Dims& sizes, const Dims& offsets) const {
    return viewed_as(desc().part(sizes, offsets));
}

std::function<void()> copier(const Tensor& from, const Tensor& to, const Attributes& attributes) {
    const Descriptor reorder = describe({.kind = LayerKind::reorder, .attributes = attributes},
                                        {{Arg::src, from.desc()}, {Arg::dst, to.desc()}});
    return Executable(reorder).with({{Arg::src, from.memory}, {Arg::dst, to.memory}});
}

void fill(const Tensor& tensor, ValueRange range) {
    const bool is_plain = tensor.desc() == plain_f32(tensor);
    const Tensor plain = is_plain ? tensor : Tensor{tensor.name, Memory(plain_f32(tensor))};
    generate(plain.floats(), tensor.name, range);
    if (!is_plain) copier(plain, tensor)();
}

std::vector<float> values_for(const std::string& name, std::size_t count, ValueRange range) {
    std::vector<float> values(count);
    generate(values, name, range);
    return values;
}

void clear(const Tensor& tensor) {
    constexpr std::size_t chunk = 1 << 16;
    auto* const bytes = static_cast<char*>(tensor.memory.data());
    const std::size_t size = tensor.desc().bytes();
    // In parallel also for the sake of NUMA: a page goes to the node that touches it first.
#pragma omp parallel for
    for (std::size_t start = 0; start < size; start += chunk) {
        std::memset(bytes + start, 0, std::min(chunk, size - start));
    }
}

std::vector<float> read_values(const Tensor& tensor) {
    std::vector<float> values(length_of(tensor));
    copier(tensor, {tensor.name, Memory(plain_f32(tensor), values.data())})();
    return values;
}

}  // namespace backlash::kernels
