// libFuzzer's entry. BACKLASH_FUZZ_TARGET names the parser.

#include <cstdint>
#include <cstdlib>

#include "tests/fuzz/targets.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const char* const name = std::getenv("BACKLASH_FUZZ_TARGET");
    backlash::fuzz_targets().at(name != nullptr ? name : "")({reinterpret_cast<const char*>(data), size});
    return 0;
}
