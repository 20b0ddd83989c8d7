#pragma once

// One function for each kind of layer, as KindTraits::describe.

#include "cases/case.hpp"
#include "cases/case_reader.hpp"

namespace backlash::inline cases {

void describe_conv(CaseReader& reader, Case& layer);
void describe_deconv(CaseReader& reader, Case& layer);
void describe_ip(CaseReader& reader, Case& layer);
void describe_matmul(CaseReader& reader, Case& layer);
void describe_rnn(CaseReader& reader, Case& layer);
void describe_binary(CaseReader& reader, Case& layer);
void describe_pool(CaseReader& reader, Case& layer);
void describe_bnorm(CaseReader& reader, Case& layer);
void describe_lnorm(CaseReader& reader, Case& layer);
void describe_eltwise(CaseReader& reader, Case& layer);
void describe_softmax(CaseReader& reader, Case& layer);
void describe_reorder(CaseReader& reader, Case& layer);

}  // namespace backlash::inline cases
