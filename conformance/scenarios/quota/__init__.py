"""LimitRanges and ResourceQuotas."""
