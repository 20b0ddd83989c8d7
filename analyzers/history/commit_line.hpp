#pragma once

#include "records/samples/commit.hpp"

namespace backlash::analyzers {

/// Orders stored commits, which come as they were added, by an ancestry that lists parents first. Only those
/// stay that make one line, since a branch that forked before a slowdown would look like its fix. The line is
/// the longest, towards `tip` where it can. A commit that the ancestry lacks follows the one added before it.
std::vector<Commit> line_of_commits(const std::vector<Commit>& stored, const std::vector<Commit>& ancestry,
                                    const std::string& tip);

}  // namespace backlash::analyzers
