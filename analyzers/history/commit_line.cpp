#include "analyzers/history/commit_line.hpp"

#include <array>
#include <unordered_map>

namespace backlash::analyzers {
namespace {

struct AncestryNode {
    const Commit* stored = nullptr;
    std::vector<const Commit*> followers;  // stored after it, and unknown to git
    bool leads_to_tip = false;
    bool is_first_parent = false;  // on the tip's own line
    // The stored commits on the best line to here: first parents, those that lead to the tip, and all.
    std::array<std::size_t, 3> score{};
    const AncestryNode* before = nullptr;
};
using AncestryNodes = std::unordered_map<std::string_view, AncestryNode>;

void mark_ancestors(const std::string& tip, const std::vector<Commit>& ancestry, AncestryNodes& nodes) {
    nodes[tip].leads_to_tip = nodes[tip].is_first_parent = true;
    for (auto commit = ancestry.rbegin(); commit != ancestry.rend(); ++commit) {
        const AncestryNode& child = nodes[commit->id];
        for (const std::string& parent : commit->parents) nodes[parent].leads_to_tip |= child.leads_to_tip;
        if (!commit->parents.empty()) nodes[commit->parents.front()].is_first_parent |= child.is_first_parent;
    }
}

/// Links each node to its best parent, and returns the end of the best line, if a commit is stored.
const AncestryNode* link_best_lines(const std::vector<Commit>& ancestry, AncestryNodes& nodes) {
    const AncestryNode* end = nullptr;
    for (const Commit& commit : ancestry) {
        AncestryNode& node = nodes[commit.id];
        for (const std::string& id : commit.parents) {
            if (node.before == nullptr || nodes[id].score > node.before->score) node.before = &nodes[id];
        }
        if (node.before != nullptr) node.score = node.before->score;
        if (node.stored == nullptr) continue;
        node.score = {node.score[0] + (node.is_first_parent ? 1 : 0),
                      node.score[1] + (node.leads_to_tip ? 1 : 0), node.score[2] + 1};
        if (end == nullptr || node.score > end->score) end = &node;
    }
    return end;
}

}  // namespace

std::vector<Commit> line_of_commits(const std::vector<Commit>& stored, const std::vector<Commit>& ancestry,
                                    const std::string& tip) {
    AncestryNodes nodes;
    for (const Commit& commit : ancestry) nodes[commit.id];
    AncestryNode unplaced;
    AncestryNode* last = &unplaced;
    for (const Commit& commit : stored) {
        if (const auto node = nodes.find(commit.id); node != nodes.end()) {
            (last = &node->second)->stored = &commit;
        } else {
            last->followers.push_back(&commit);
        }
    }
    mark_ancestors(tip, ancestry, nodes);

    std::vector<const AncestryNode*> backwards;
    for (const auto* node = link_best_lines(ancestry, nodes); node != nullptr; node = node->before) {
        backwards.push_back(node);
    }
    backwards.push_back(&unplaced);
    std::vector<Commit> line;
    for (auto node = backwards.rbegin(); node != backwards.rend(); ++node) {
        if ((*node)->stored != nullptr) line.push_back(*(*node)->stored);
        for (const Commit* follower : (*node)->followers) line.push_back(*follower);
    }
    return line;
}

}  // namespace backlash::analyzers
