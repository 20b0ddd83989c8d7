#pragma once

// One way to talk to every oneDNN since 2.3. This folder alone includes its headers, and is a library of its
// own: for another oneDNN, only that is compiled, and the worker stays the same.

#include <functional>
#include <map>
#include <memory>
#include <stdexcept>

#include "cases/primitives/op_desc.hpp"

namespace backlash::kernels {

/// The library has no implementation for it, or calls it invalid.
class Refusal : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

struct LibraryFacts {
    int major = 0;
    int minor = 0;
    int patch = 0;
    std::string isa;
    std::string threading;
    bool has_openmp = false;
};

LibraryFacts library_facts();
/// Makes the engine and the stream, so that the first primitive does not pay for them.
void start_library();
/// Gives the capacity that the cache had.
int set_primitive_cache_capacity(int capacity);

class MemoryDesc {
public:
    /// Of no tensor.
    MemoryDesc() = default;
    /// `tag` is `any`, or has blocks, as aBcd16b.
    MemoryDesc(const Dims& dims, DataType type, const std::string& tag);
    MemoryDesc(const Dims& dims, DataType type, const Dims& strides);
    explicit MemoryDesc(std::shared_ptr<const void> handle) : handle_(std::move(handle)) {}

    explicit operator bool() const { return handle_ != nullptr; }
    bool operator==(const MemoryDesc& other) const;
    Dims dims() const;
    DataType type() const;
    std::size_t bytes() const;
    MemoryDesc part(const Dims& sizes, const Dims& offsets) const;
    const void* handle() const { return handle_.get(); }

private:
    std::shared_ptr<const void> handle_;
};

/// Copies share the data.
class Memory {
public:
    Memory() = default;
    /// With bytes of its own, which are not touched yet.
    explicit Memory(const MemoryDesc& desc);
    Memory(const MemoryDesc& desc, void* borrowed);

    bool operator==(const Memory& other) const { return handle_ == other.handle_; }
    const MemoryDesc& desc() const { return desc_; }
    void* data() const;
    void* handle() const { return handle_.get(); }

private:
    MemoryDesc desc_;
    std::shared_ptr<void> handle_;
};

using Operands = std::map<Argument, MemoryDesc>;

/// A primitive descriptor. Its copies move through the implementations together.
class Descriptor {
public:
    struct State;
    explicit Descriptor(std::shared_ptr<State> state) : state_(std::move(state)) {}

    /// With the layout that the implementation chose. Of no tensor where it does not say.
    MemoryDesc argument(const Argument& argument) const;
    std::string impl() const;
    /// What a primitive allocates for itself.
    double own_bytes() const;
    /// False at the end of the list.
    bool next_impl();
    const State& state() const { return *state_; }

private:
    std::shared_ptr<State> state_;
};

// These throw Refusal.
Descriptor describe(const OpDesc& op, const Operands& operands, const Descriptor* forward = nullptr);
Descriptor describe_sum_over_axes(const MemoryDesc& full, const MemoryDesc& sums);

class Executable {
public:
    explicit Executable(const Descriptor& descriptor);

    /// Gives what executes it, and has finished when it returns.
    std::function<void()> with(const std::vector<std::pair<Argument, Memory>>& arguments) const;

private:
    std::shared_ptr<void> handle_;
};

}  // namespace backlash::kernels
