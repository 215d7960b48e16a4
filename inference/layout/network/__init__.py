"""The infilling Transformer: one model that proposes whole layouts, and corrections to a part of one."""
