#pragma once

// What the adapter's files share. They use oneDNN's C interface, which compiles in a fraction of the time.

#include <oneapi/dnnl/dnnl.h>

#include "kernels/adapter/adapter.hpp"

#define ONEDNN_SINCE(major, minor) (DNNL_VERSION_MAJOR * 100 + DNNL_VERSION_MINOR >= (major)*100 + (minor))

namespace backlash::kernels {

#if ONEDNN_SINCE(3, 0)
using DescHandle = const_dnnl_memory_desc_t;
#else
using DescHandle = const dnnl_memory_desc_t*;
#endif

struct Descriptor::State {
    // The list of implementations keeps raw pointers to the first two.
    std::shared_ptr<void> op_desc;
    std::shared_ptr<dnnl_primitive_desc> forward;
#if !ONEDNN_SINCE(3, 0)
    std::shared_ptr<dnnl_primitive_desc_iterator> list;
#endif
    std::shared_ptr<dnnl_primitive_desc> descriptor;
    bool has_list = true;
};

dnnl_engine_t engine();

/// Throws for any status but success.
void check(dnnl_status_t status, const std::string& what);
[[noreturn]] void refuse_as_too_new(const std::string& what);

inline DescHandle handle_of(const MemoryDesc& desc) {
    return static_cast<DescHandle>(desc.handle());
}

/// Of no tensor for null, and for one without axes.
MemoryDesc copy_of(DescHandle handle);
dnnl_data_type_t to_library(DataType type);
int to_library(const Argument& argument);
dnnl_alg_kind_t algorithm_named(const std::string& name);
/// Refuses parameters that the function does not have in this version.
dnnl_alg_kind_t function_named(const std::string& name, float alpha, float beta);
std::shared_ptr<dnnl_primitive_attr> to_library(const Attributes& attributes, const Operands& operands);

}  // namespace backlash::kernels
