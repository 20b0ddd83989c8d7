#pragma once

#include <optional>
#include <set>
#include <vector>

#include "records/samples/commit.hpp"

namespace backlash::analyzers {

/// The commits between the ends of a bisection, by their place in a list that has parents first.
class CommitGraph {
public:
    using Set = std::set<std::size_t>;

    /// Throws std::invalid_argument if a parent comes after its child.
    explicit CommitGraph(const std::vector<Commit>& commits);

    Set all() const;

    /// The commit and those that lead to it.
    Set ancestors(std::size_t commit, const Set& among) const;

    /// As git does: the one that leaves the fewest suspects whether it is good or bad. Nothing if no test of
    /// one outside `skipped` would clear any.
    std::optional<std::size_t> middle(const Set& suspects, const Set& skipped) const;

private:
    std::vector<std::vector<std::size_t>> parents_;
};

}  // namespace backlash::analyzers
