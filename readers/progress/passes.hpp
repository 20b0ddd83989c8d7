#pragma once

// Forward and backward times that a log prints, as cases whose gaps can be judged.

#include "readers/progress/draft.hpp"

namespace backlash::readers {

class PassTimes {
public:
    /// The layer is as `layer_named` gives it. The times are in their order, and may have NaN among them.
    /// Other passes than forward and backward ones are ignored.
    void add(const std::string& layer, const std::string& pass, const std::vector<double>& times,
             bool is_in_ms);

    std::size_t layers() const { return layers_.size(); }

    /// A case for each layer. What had to be assumed is added to the reading.
    std::vector<LoggedCase> take_cases(std::string& reading);

    /// Only those that have a forward and a backward pass.
    std::vector<LoggedCase> take_pairs(std::string& reading);

private:
    void take_apart();

    Named<Named<std::vector<double>>> layers_;
    bool has_unit_ = false;
    bool lacks_unit_ = false;
};

}  // namespace backlash::readers
