#include "analyzers/gaps/impl_class.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace backlash::analyzers {
namespace {

ImplClass classify_one(std::string_view impl) {
    // A wrapper, such as a deconvolution, names the kernel that it runs last.
    const std::string_view name = impl.substr(impl.rfind('+') + 1);
    // In this order, because of names such as brgemm, gemm:ref and gemm:jit.
    if (contains(name, "brg") || contains(name, "brdgmm")) return ImplClass::generated;
    // On Arm, gemm:acl is the usual convolution.
    if (contains(name, "acl")) return ImplClass::generated;
    if (contains(name, "ref")) return ImplClass::reference;
    if (contains(name, "gemm")) return ImplClass::gemm;
    if (contains(name, "jit")) return ImplClass::generated;
    if (contains(name, "simple") || contains(name, "ncsp") || contains(name, "nspc")) {
        return ImplClass::plain_loops;
    }
    return ImplClass::unknown;
}

}  // namespace

ImplClass classify(std::string_view impl, std::optional<LayerKind> kind) {
    const GemmUse gemm = kind ? traits_of(*kind).gemm : GemmUse::fallback;
    if (gemm == GemmUse::hidden) return ImplClass::unknown;
    ImplClass slowest = ImplClass::unknown;
    for (const std::string& name : words(impl)) slowest = std::max(slowest, classify_one(name));
    return gemm == GemmUse::natural && slowest == ImplClass::gemm ? ImplClass::generated : slowest;
}

bool is_of_slower_class(const seen::Implementation& own, std::optional<LayerKind> kind) {
    return own.against != Baseline::reorders &&
           own.kind > std::max(classify(own.baseline_impl, kind), ImplClass::generated);
}

}  // namespace backlash::analyzers
