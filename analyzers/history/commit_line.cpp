#include "analyzers/history/commit_line.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <unordered_map>

namespace backlash {

std::vector<Commit> line_of_commits(const std::vector<Commit>& stored, const std::vector<Commit>& ancestry,
                                    const std::string& tip) {
    struct Node {
        const Commit* stored = nullptr;
        std::vector<const Commit*> followers;
        bool leads_to_tip = false;
        bool is_first_parent = false;  // on the tip's own line
        std::array<std::size_t, 3>
            score{};  // the stored commits on the best line to here: of those two kinds, and all
        const Node* before = nullptr;
    };
    std::unordered_map<std::string_view, Node> nodes;
    for (const Commit& commit : ancestry) nodes[commit.id];
    Node unplaced;
    Node* last = &unplaced;
    for (const Commit& commit : stored) {
        if (const auto node = nodes.find(commit.id); node != nodes.end()) {
            (last = &node->second)->stored = &commit;
        } else {
            last->followers.push_back(&commit);
        }
    }
    nodes[tip].leads_to_tip = nodes[tip].is_first_parent = true;
    for (auto commit = ancestry.rbegin(); commit != ancestry.rend(); ++commit) {
        const Node& child = nodes[commit->id];
        for (const std::string& parent : commit->parents) nodes[parent].leads_to_tip |= child.leads_to_tip;
        if (!commit->parents.empty()) nodes[commit->parents.front()].is_first_parent |= child.is_first_parent;
    }

    const Node* end = &unplaced;
    for (const Commit& commit : ancestry) {
        Node& node = nodes[commit.id];
        for (const std::string& id : commit.parents) {
            if (node.before == nullptr || nodes[id].score > node.before->score) node.before = &nodes[id];
        }
        if (node.before != nullptr) node.score = node.before->score;
        if (node.stored == nullptr) continue;
        node.score = {node.score[0] + (node.is_first_parent ? 1 : 0),
                      node.score[1] + (node.leads_to_tip ? 1 : 0), node.score[2] + 1};
        if (node.score > end->score) end = &node;
    }

    std::vector<const Node*> backwards;
    for (const Node* node = end; node != nullptr && node != &unplaced; node = node->before)
        backwards.push_back(node);
    backwards.push_back(&unplaced);
    std::vector<Commit> line;
    for (auto node = backwards.rbegin(); node != backwards.rend(); ++node) {
        if ((*node)->stored != nullptr) line.push_back(*(*node)->stored);
        for (const Commit* follower : (*node)->followers) line.push_back(*follower);
    }
    return line;
}

}  // namespace backlash
