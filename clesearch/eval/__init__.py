"""Scoring runs."""

DEFAULT_MEASURES = ("map", "recip_rank", "P_10", "ndcg_cut_10", "recall_1000")
