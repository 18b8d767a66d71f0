"""Cross-validation: folds, metrics, running many fits, and tuning."""
