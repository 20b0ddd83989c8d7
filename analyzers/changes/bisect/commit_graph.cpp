#include "analyzers/changes/bisect/commit_graph.hpp"

#include <algorithm>

namespace backlash::analyzers {

CommitGraph::CommitGraph(const std::vector<Commit>& commits) : parents_(commits.size()) {
    std::map<std::string, std::size_t> places;
    for (const Commit& commit : commits) places.emplace(commit.id, places.size());
    for (std::size_t child = 0; child < commits.size(); ++child) {
        for (const std::string& id : commits[child].parents) {
            const auto parent = places.find(id);
            if (parent != places.end()) parents_[child].push_back(parent->second);
        }
    }
}

CommitGraph::Set CommitGraph::all() const {
    Set commits;
    while (commits.size() < parents_.size()) commits.insert(commits.size());
    return commits;
}

CommitGraph::Set CommitGraph::ancestors(std::size_t commit, const Set& among) const {
    Set found{commit};
    for (std::vector<std::size_t> open{commit}; !open.empty();) {
        const std::size_t next = open.back();
        open.pop_back();
        for (const std::size_t parent : parents_[next]) {
            if (among.contains(parent) && found.insert(parent).second) open.push_back(parent);
        }
    }
    return found;
}

std::optional<std::size_t> CommitGraph::middle(const Set& suspects, const Set& skipped) const {
    std::vector<std::size_t> reach(parents_.size());
    std::optional<std::size_t> best;
    std::size_t most_cleared = 0;
    for (const std::size_t commit : suspects) {
        const std::vector<std::size_t>& parents = parents_[commit];
        // Only a merge needs a walk.
        reach[commit] = parents.size() == 1 ? reach[parents.front()] + 1 : ancestors(commit, suspects).size();
        const std::size_t cleared = std::min(reach[commit], suspects.size() - reach[commit]);
        if (cleared <= most_cleared || skipped.contains(commit)) continue;
        most_cleared = cleared;
        best = commit;
    }
    return best;
}

}  // namespace backlash::analyzers
