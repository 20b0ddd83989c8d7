#pragma once

// Two functions for each kind, as KindTraits::describe and KindTraits::state.

#include "cases/primitives/statement.hpp"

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

RnnShape read_rnn(CaseReader& reader, std::int64_t gates);

void state_conv(Statement& statement);
void state_deconv(Statement& statement);
void state_ip(Statement& statement);
void state_matmul(Statement& statement);
void state_rnn(Statement& statement);
void state_binary(Statement& statement);
void state_pool(Statement& statement);
void state_bnorm(Statement& statement);
void state_lnorm(Statement& statement);
void state_eltwise(Statement& statement);
void state_softmax(Statement& statement);
void state_reorder(Statement& statement);
void state_sum(Statement& statement);
void state_concat(Statement& statement);

}  // namespace backlash::inline cases
