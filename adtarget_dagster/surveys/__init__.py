"""From a survey to rules, segments and ad copy (Lipianina-Honcharenko et al. 2022)."""
