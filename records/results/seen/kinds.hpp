#pragma once

namespace backlash::inline records {

/// Each file in this folder lists its observations as one of these, and evidence.hpp adds the lists up.
template <class... Listed>
struct Kinds {
    template <class... More>
    Kinds<Listed..., More...> operator+(Kinds<More...>) const;
};

}  // namespace backlash::inline records
