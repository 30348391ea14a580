"""Will they click? Impression logs, their statistical features, and click models."""

MODEL_NAMES = {
    "default": "adtarget's model (in use)",
    "hybrid": "Hybrid of trees and regression",
    "trees": "Decision trees",
    "logistic_regression": "Logistic regression",
    "mean": "The average click rate, for all",
}
"""As the report and its plots call them."""
