#pragma once

// The parts that documents are composed of. Each adds nothing where the report has nothing for it.

#include "reports/document.hpp"

namespace backlash {

void add_changes(const Report& report, std::vector<Block>& blocks);
void add_findings(const Report& report, std::vector<Block>& blocks);
void add_case_tables(const Report& report, std::vector<Block>& blocks);
void add_training(const Report& report, std::vector<Block>& blocks);
void add_health(const Report& report, std::vector<Block>& blocks);
void add_setting(const Report& report, std::vector<Block>& blocks);

/// A ratio and its interval: "3.3x [3.2, 3.4]".
std::string with_bounds(const Ratio& ratio);

/// A case's id, with its name and repeat count where it has them.
std::string title_of(const CaseReport& entry);

}  // namespace backlash
