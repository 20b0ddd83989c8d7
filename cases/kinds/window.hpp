#pragma once

// The spatial keys of benchdnn's descriptors, with its defaults.

#include "cases/case_reader.hpp"

namespace backlash::inline cases {

/// `others`, and each of i, o, k, s, p and d joined to d, h and w.
std::vector<std::string> with_window_keys(std::vector<std::string> others);

/// A deconvolution is `transposed`: its window slides over the output.
Window read_window(const CaseReader& reader, bool transposed);

/// The sizes `id`, `ih` and `iw`, of which there may be none.
Dims read_spatial_sizes(const CaseReader& reader);

/// The window with every key spelled out.
std::string window_keys(const Window& window);

/// The share of the input that any window reads; below 1 where the stride is larger than the kernel.
double share_read(const Window& window);

/// How many pairs of a window position and a kernel element fall on data and not on padding.
double taps_on_data(const Window& window, bool transposed);

}  // namespace backlash::inline cases
