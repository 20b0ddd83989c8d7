#pragma once

#include <fmt/core.h>

#include <functional>
#include <random>
#include <string>

namespace backlash {

/// The lines for 1 to `count`.
inline std::string lines_for(int count, const std::function<std::string(int)>& line) {
    std::string text;
    for (int number = 1; number <= count; ++number) text += line(number) + "\n";
    return text;
}

/// A factor near 1 that depends on the number alone.
inline double jitter(int number, double spread = 0.01) {
    std::mt19937 random(static_cast<unsigned>(number));
    return 1 + spread * (2 * static_cast<double>(random()) / std::mt19937::max() - 1);
}

inline constexpr const char* small_conv = "mb8_ic32oc32_ih28oh28kh3sh1dh0ph1_iw28ow28kw3sw1dw0pw1";

/// A line of oneDNN 3.7 or later.
inline std::string conv_line(const std::string& pass, double ms, const std::string& impl = "jit:avx2",
                             const std::string& problem = small_conv, const std::string& operation = "exec",
                             const std::string& timestamp = "") {
    return fmt::format(
        "onednn_verbose,v1,{}primitive,{},cpu,convolution,{},{},src:f32:a:blocked:aBcd8b::f0 "
        "wei:f32:a:blocked:ABcd8b8a::f0 dst:f32:a:blocked:aBcd8b::f0,,alg:convolution_direct,{},{:g}",
        timestamp.empty() ? "" : timestamp + ",", operation, impl, pass, problem, ms);
}

}  // namespace backlash
