"""Look-ups, explanations, reports and exports."""
