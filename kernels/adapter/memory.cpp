#include <algorithm>
#include <cctype>
#include <sstream>

#include "kernels/adapter/handles.hpp"

#if ONEDNN_SINCE(3, 0)
// Exported for benchdnn since 3.0, and the only way to a layout that has no name.
extern "C" dnnl_status_t dnnl_memory_desc_create_with_string_tag(dnnl_memory_desc_t* desc, int rank,
                                                                 const dnnl_dims_t dims,
                                                                 dnnl_data_type_t type, const char* tag);
#endif

namespace backlash::kernels {
namespace {

static_assert(known_at_run_time == DNNL_RUNTIME_DIM_VAL);

int rank_of(const Dims& dims) {
    return static_cast<int>(dims.size());
}

#if ONEDNN_SINCE(3, 0)

/// `make` is one of the functions that give a descriptor through their first argument.
template <class Make, class... Arguments>
std::shared_ptr<const void> made_by(Make make, Arguments... arguments) {
    dnnl_memory_desc_t made = nullptr;
    check(make(&made, arguments...), "that tensor");
    return std::shared_ptr<dnnl_memory_desc>(made, dnnl_memory_desc_destroy);
}

constexpr auto by_tag = dnnl_memory_desc_create_with_tag;
constexpr auto by_letters = dnnl_memory_desc_create_with_string_tag;
constexpr auto by_strides = dnnl_memory_desc_create_with_strides;
constexpr auto as_part = dnnl_memory_desc_create_submemory;
constexpr auto as_copy = dnnl_memory_desc_clone;

Dims dims_in(DescHandle desc) {
    int rank = 0;
    const dnnl_dims_t* dims = nullptr;
    dnnl_memory_desc_query(desc, dnnl_query_ndims_s32, &rank);
    dnnl_memory_desc_query(desc, dnnl_query_dims, static_cast<void*>(&dims));
    return rank > 0 ? Dims(*dims, *dims + rank) : Dims{};
}

dnnl_data_type_t type_in(DescHandle desc) {
    dnnl_data_type_t type = dnnl_data_type_undef;
    dnnl_memory_desc_query(desc, dnnl_query_data_type, &type);
    return type;
}

#else

template <class Make, class... Arguments>
std::shared_ptr<const void> made_by(Make make, Arguments... arguments) {
    const auto made = std::make_shared<dnnl_memory_desc_t>();
    check(make(made.get(), arguments...), "that tensor");
    return made;
}

constexpr auto by_tag = dnnl_memory_desc_init_by_tag;
constexpr auto by_strides = dnnl_memory_desc_init_by_strides;
constexpr auto as_part = dnnl_memory_desc_init_submemory;

dnnl_status_t as_copy(dnnl_memory_desc_t* copy, DescHandle original) {
    *copy = *original;
    return dnnl_success;
}

dnnl_status_t by_letters(dnnl_memory_desc_t* desc, int rank, const dnnl_dim_t* dims, dnnl_data_type_t type,
                         const char* tag) {
    const dnnl_status_t status = by_strides(desc, rank, dims, type, nullptr);
    dnnl_blocking_desc_t& layout = desc->format_desc.blocking;
    Dims block_of_axis(rank, 1);
    dnnl_dim_t stride = 1;
    std::istringstream blocks(tag + rank);
    char letter = 0;
    for (dnnl_dim_t size = 0; blocks >> size >> letter; ++layout.inner_nblks) {
        layout.inner_blks[layout.inner_nblks] = size;
        layout.inner_idxs[layout.inner_nblks] = letter - 'a';
        block_of_axis[letter - 'a'] *= size;
        stride *= size;
    }
    for (int place = rank - 1; place >= 0; --place) {
        const int axis = std::tolower(tag[place]) - 'a';
        const dnnl_dim_t count = (dims[axis] + block_of_axis[axis] - 1) / block_of_axis[axis];
        desc->padded_dims[axis] = count * block_of_axis[axis];
        layout.strides[axis] = stride;
        stride *= count;
    }
    return status;
}

Dims dims_in(DescHandle desc) {
    return {desc->dims, desc->dims + desc->ndims};
}

dnnl_data_type_t type_in(DescHandle desc) {
    return desc->data_type;
}

#endif

std::shared_ptr<void> memory_at(const MemoryDesc& desc, void* data) {
    dnnl_memory_t made = nullptr;
    check(dnnl_memory_create(&made, handle_of(desc), engine(), data), "that tensor's memory");
    return std::shared_ptr<dnnl_memory>(made, dnnl_memory_destroy);
}

}  // namespace

MemoryDesc copy_of(DescHandle handle) {
    return handle == nullptr || dims_in(handle).empty() ? MemoryDesc() : MemoryDesc(made_by(as_copy, handle));
}

MemoryDesc::MemoryDesc(const Dims& dims, DataType type, const std::string& tag) {
    if (tag == "any") {
        handle_ = made_by(by_tag, rank_of(dims), dims.data(), to_library(type), dnnl_format_tag_any);
        return;
    }
    if (std::ranges::count(dims, known_at_run_time) > 0) {
        throw Refusal("it has no blocks in a tensor whose size is not known");
    }
    handle_ = made_by(by_letters, rank_of(dims), dims.data(), to_library(type), tag.c_str());
}

MemoryDesc::MemoryDesc(const Dims& dims, DataType type, const Dims& strides)
    : handle_(made_by(by_strides, rank_of(dims), dims.data(), to_library(type), strides.data())) {}

bool MemoryDesc::operator==(const MemoryDesc& other) const {
    return handle_ == other.handle_ || dnnl_memory_desc_equal(handle_of(*this), handle_of(other)) != 0;
}

Dims MemoryDesc::dims() const {
    return dims_in(handle_of(*this));
}

DataType MemoryDesc::type() const {
    const dnnl_data_type_t own = type_in(handle_of(*this));
    // Those that every version has come first, since asking for a newer one throws.
    using enum DataType;
    for (const DataType type : {f32, bf16, f16, s32, s8, u8, f64, f8_e5m2, f8_e4m3, s4, u4, f4_e2m1, e8m0}) {
        if (to_library(type) == own) return type;
    }
    throw std::logic_error("a tensor of a type that no case can name");
}

std::size_t MemoryDesc::bytes() const {
    return handle_ ? dnnl_memory_desc_get_size(handle_of(*this)) : 0;
}

MemoryDesc MemoryDesc::part(const Dims& sizes, const Dims& offsets) const {
    return MemoryDesc(made_by(as_part, handle_of(*this), sizes.data(), offsets.data()));
}

// NOLINTNEXTLINE(performance-no-int-to-ptr): oneDNN's own constant
Memory::Memory(const MemoryDesc& desc) : Memory(desc, DNNL_MEMORY_ALLOCATE) {}

Memory::Memory(const MemoryDesc& desc, void* borrowed) : desc_(desc), handle_(memory_at(desc, borrowed)) {}

void* Memory::data() const {
    void* bytes = nullptr;
    dnnl_memory_get_data_handle(static_cast<dnnl_memory_t>(handle()), &bytes);
    return bytes;
}

}  // namespace backlash::kernels
