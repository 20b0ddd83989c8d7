#include <oneapi/dnnl/dnnl_debug.h>

#include "kernels/adapter/handles.hpp"

namespace backlash::kernels {
namespace {

dnnl_stream_t stream() {
    static dnnl_stream* const in_order = [] {
        dnnl_stream_t made = nullptr;
        check(dnnl_stream_create(&made, engine(), dnnl_stream_default_flags), "a stream");
        return made;
    }();
    return in_order;
}

std::string effective_isa() {
    const dnnl_cpu_isa_t isa = dnnl_get_effective_cpu_isa();
#if defined(__aarch64__)
    // oneDNN gives these the numbers of x86's sets, and so would print those names.
    switch (static_cast<unsigned>(isa)) {
        case 0x3: return "sve_128";
        case 0x7: return "sve_256";
        case 0xf: return "sve_384";
        case 0x1f:
        case 0x27: return "sve_512";
        default: return "asimd";
    }
#else
    constexpr std::string_view prefix = "cpu_isa_";
    const std::string name = dnnl_cpu_isa2str(isa);
    return name.starts_with(prefix) ? name.substr(prefix.size()) : name;
#endif
}

}  // namespace

void check(dnnl_status_t status, const std::string& what) {
    if (status == dnnl_success) return;
    if (status == dnnl_unimplemented) throw Refusal("it has no implementation of " + what);
    if (status == dnnl_invalid_arguments) throw Refusal("it calls " + what + " invalid");
    throw std::runtime_error("oneDNN failed on " + what + ": " + dnnl_status2str(status));
}

void refuse_as_too_new(const std::string& what) {
    throw Refusal("it does not have " + what);
}

dnnl_engine_t engine() {
    static dnnl_engine* const cpu = [] {
        dnnl_engine_t made = nullptr;
        check(dnnl_engine_create(&made, dnnl_cpu, 0), "an engine");
        return made;
    }();
    return cpu;
}

void start_library() {
    stream();
}

LibraryFacts library_facts() {
    const dnnl_version_t& version = *dnnl_version();
    return {version.major,
            version.minor,
            version.patch,
            effective_isa(),
            dnnl_runtime2str(version.cpu_runtime),
            version.cpu_runtime == DNNL_RUNTIME_OMP};
}

int set_primitive_cache_capacity(int capacity) {
    int earlier = 0;
    dnnl_get_primitive_cache_capacity(&earlier);
    check(dnnl_set_primitive_cache_capacity(capacity), "that capacity of its cache");
    return earlier;
}

MemoryDesc Descriptor::argument(const Argument& argument) const {
    return copy_of(
        dnnl_primitive_desc_query_md(state_->descriptor.get(), dnnl_query_exec_arg_md, to_library(argument)));
}

std::string Descriptor::impl() const {
    const char* name = "";
    dnnl_primitive_desc_query(state_->descriptor.get(), dnnl_query_impl_info_str, 0,
                              static_cast<void*>(&name));
    return name;
}

double Descriptor::own_bytes() const {
    std::int64_t bytes = 0;
    dnnl_primitive_desc_query(state_->descriptor.get(), dnnl_query_memory_consumption_s64, 0, &bytes);
    return static_cast<double>(bytes);
}

bool Descriptor::next_impl() {
    if (!state_->has_list) return false;
#if ONEDNN_SINCE(3, 0)
    return dnnl_primitive_desc_next_impl(state_->descriptor.get()) == dnnl_success;
#else
    if (dnnl_primitive_desc_iterator_next(state_->list.get()) != dnnl_success) return false;
    state_->descriptor = {dnnl_primitive_desc_iterator_fetch(state_->list.get()),
                          dnnl_primitive_desc_destroy};
    return true;
#endif
}

Executable::Executable(const Descriptor& descriptor) {
    dnnl_primitive_t made = nullptr;
    check(dnnl_primitive_create(&made, descriptor.state().descriptor.get()), "that primitive");
    handle_ = std::shared_ptr<dnnl_primitive>(made, dnnl_primitive_destroy);
}

std::function<void()> Executable::with(const std::vector<std::pair<Argument, Memory>>& arguments) const {
    std::vector<dnnl_exec_arg_t> list;
    list.reserve(arguments.size());
    for (const auto& [argument, memory] : arguments) {
        list.push_back({to_library(argument), static_cast<dnnl_memory_t>(memory.handle())});
    }
    // With OpenMP there is no stream to wait for.
    return [primitive = handle_, list, kept_alive = arguments, in_order = stream()] {
        const dnnl_status_t status =
            dnnl_primitive_execute(static_cast<dnnl_primitive_t>(primitive.get()), in_order,
                                   static_cast<int>(list.size()), list.data());
        if (status != dnnl_success) check(status, "that execution");
    };
}

}  // namespace backlash::kernels
