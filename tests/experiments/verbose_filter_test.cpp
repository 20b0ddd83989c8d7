#include "experiments/process/verbose_filter.hpp"

#include <gtest/gtest.h>

namespace backlash::experiments {
namespace {

TEST(VerboseFilter, LeavesAllOtherBytesWhereverTheStreamIsCut) {
    const std::string stream =
        "on\r 3/9 [00:01]onednn_verbose,exec,cpu,1\ndnnl_verbose,info\nmkl done: onednn";
    for (std::size_t piece = 1; piece <= stream.size(); ++piece) {
        VerboseFilter filter;
        std::string shown;
        for (std::size_t at = 0; at < stream.size(); at += piece) {
            shown += filter.pass(stream.substr(at, piece));
        }
        EXPECT_EQ(shown + filter.release(), "on\r 3/9 [00:01]mkl done: onednn") << piece;
    }
}

}  // namespace
}  // namespace backlash::experiments
